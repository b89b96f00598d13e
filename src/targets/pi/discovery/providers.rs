//! The terms in which a brand says what each of its providers reads.

use std::path::PathBuf;

use super::Flavour;
use crate::environment::paths::normalize;
use crate::model::{Capability, Level};
use crate::targets::pi::Launch;

/// The part of the program that knows the folders of one agent.
pub struct Provider {
    pub id: &'static str,
    pub priority: u8,
    /// Its folder in a project.
    pub project: &'static str,
    pub user: UserFolder,
    /// The words in `enabledProviders` that open its user folder. With none, that is always open.
    pub opt_in: &'static [&'static str],
    /// Whether a walk up from the working folder passes over the home folder.
    pub walk_skips_home: bool,
    /// The items whose names get their plugin's name in front.
    pub prefixed: &'static [Capability],
    pub toggles: &'static [Toggle],
    /// What it reads, in order. The rows come in groups, so that brands can share some.
    pub rows: &'static [&'static [Row]],
}

pub enum UserFolder {
    None,
    /// This path below the home folder.
    InHome(&'static str),
    /// The same, unless a variable names another folder.
    Movable {
        usual: &'static str,
        variable: &'static str,
        /// Setting the variable also opens the folder.
        opts_in: bool,
    },
    /// The folder of the global settings file.
    Agent,
    /// Where that folder is unless `PI_CODING_AGENT_DIR` moves it.
    UsualAgent,
}

/// A setting that is about one provider's items of one capability.
pub enum Toggle {
    /// While it is off, the items of this level are too. `None` stands for both levels.
    Gate(&'static str, Capability, Option<Level>),
    /// While it is on, the user folder is open for this capability.
    OptIn(&'static str, Capability),
}

/// A capability, the folders to look in, the path below each of them, and how to read that.
pub struct Row(
    pub Capability,
    pub &'static [Place],
    pub &'static str,
    pub Reader,
);

#[derive(Clone, Copy)]
pub enum Place {
    /// The provider's project folder, in the working folder.
    Project,
    /// The provider's user folder.
    User,
    /// The working folder itself.
    Cwd,
    /// The project folder in each step of the walk. That goes from the working folder up to the
    /// root of the repository, or without one up to the home folder.
    ProjectUpwards,
    /// Those steps themselves, unless their name starts with a dot.
    Upwards,
    /// The same, but in a repository below the home folder it goes on until just before home.
    UpwardsPastRepository,
    /// The first project folder on the way up that is not empty.
    NearestProject,
    /// `.agent` and `.agents`, at each step of the walk and then in the home folder.
    SharedFolders,
    /// Each plugin from a marketplace.
    MarketplacePlugins,
    /// Each folder in the setting `extensions`, and then each npm plugin.
    Packages,
    /// Those of both kinds that follow the Agent Plugins standard.
    StandardPlugins,
}

#[derive(Clone, Copy)]
pub enum Reader {
    /// A folder of skills.
    Skills,
    /// The same, but a skill without a description is skipped.
    DescribedSkills,
    /// The same, but the folder may also be one skill.
    PluginSkills,
    /// The same, held strictly to the Agent Skills standard.
    StandardSkills,
    /// The files with these extensions, or with any if none is listed.
    Files(&'static [&'static str], Naming),
    /// The same at any depth, however the brand walks other folders.
    NestedFiles(&'static [&'static str], Naming),
    /// Claude's commands. One in a subfolder gets a second name, with the folders in front.
    NestedCommands,
    /// One file, unless it is empty.
    File,
    FileEvenIfEmpty,
    /// As `File`, but it counts as one step nearer than the working folder.
    InnerFile,
    /// One file, as a rule of this name that always applies.
    StickyRule(&'static str),
    /// The nearest entry of this name, past any repository. It is one rule or a folder of them.
    ClineRules,
    /// The regular files directly in a folder, whatever ignore files say.
    NativeHooks,
    /// Each subfolder with an `index.ts`.
    ToolFolders,
    Modules,
    /// The modules that the list `extensions` of a JSON file names.
    ListedModules,
    /// Each subfolder with a `gemini-extension.json`, but for those whose name starts with a dot.
    Extensions,
    /// The same as Gemini has them, with dot folders and any name that is not null.
    GeminiExtensions,
    Servers(&'static Flavour),
    /// Of Claude's two files at each level, the first that has a server.
    ClaudeServers,
    /// All of OpenCode's files, with the entries of one name merged.
    MergedServers,
    /// A plugin's servers, from its manifest, or from the file that this names, or from the path.
    PluginServers,
    Hosts,
    /// A plugin's manifest may name paths under one of these keys. They are read with `reader`.
    Declared {
        keys: &'static [&'static str],
        /// Whether the usual path is read as well.
        keeps_usual: bool,
        reader: &'static Reader,
    },
}

/// How an item is named after its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// The file's name without its extension.
    Stem,
    /// The `name` in its front matter or its JSON, else the stem.
    Declared,
    /// Without the first of these endings that it has, and otherwise whole.
    Without(&'static [&'static str]),
    /// Without this ending. A file that lacks it is skipped.
    MustEndIn(&'static str),
    /// The same, but a `name` in its front matter wins.
    DeclaredAndMustEndIn(&'static str),
    /// A hook that runs at the time that its folder's name says.
    HookByFolder,
    /// A hook whose name may start with `pre-` or `post-`.
    HookByPrefix,
    /// The same, but a file without the prefix is skipped.
    HookByRequiredPrefix,
    /// Copilot's `NAME.instructions.md`, as a rule whose role `applyTo` decides.
    CopilotRule,
}

impl Provider {
    /// A provider with no folders, to be filled in.
    pub const fn new(id: &'static str, priority: u8) -> Self {
        Self {
            id,
            priority,
            project: "",
            user: UserFolder::None,
            opt_in: &[],
            walk_skips_home: false,
            prefixed: &[],
            toggles: &[],
            rows: &[],
        }
    }

    /// Whether this is the provider of the program's own folders.
    pub fn is_native(&self) -> bool {
        self.id == super::common::NATIVE.id
    }

    pub fn user_folder(&self, launch: &Launch) -> PathBuf {
        let env = &launch.env;
        if let Some(moved) = self.moved_user_folder(launch) {
            return moved;
        }
        match self.user {
            UserFolder::None => env.home.clone(),
            UserFolder::InHome(usual) | UserFolder::Movable { usual, .. } => env.home.join(usual),
            UserFolder::Agent => launch.folders.agent.clone(),
            UserFolder::UsualAgent => launch.folders.usual_agent(),
        }
    }

    /// Where a variable has moved the user folder, if one has.
    pub fn moved_user_folder(&self, launch: &Launch) -> Option<PathBuf> {
        let UserFolder::Movable { variable, .. } = self.user else {
            return None;
        };
        match launch.variables.get(variable)?.trim() {
            "" => None,
            moved => Some(normalize(&launch.env.cwd.join(moved))),
        }
    }
}
