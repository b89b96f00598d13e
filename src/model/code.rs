//! The kinds of problem that `check` reports.

use strum::IntoEnumIterator;

/// Scripts rely on these names, so one is never changed or given another meaning.
///
/// Keep them in alphabetical order. Each comment is one sentence, written for users. After a
/// change, `INSTA_UPDATE=always cargo test codes` renews the table in `docs/codes.md`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    strum::Display,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::EnumIter,
    strum::EnumMessage,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Code {
    /// An OIDC callback path is not allowed.
    BadCallback,
    /// A value is none of the words that its key takes.
    BadChoice,
    /// A list has too few or too many elements.
    BadCount,
    /// A requirement's way of delivery does not fit its kind.
    BadDelivery,
    /// A file's front matter is not valid YAML.
    BadFrontMatter,
    /// A hook is malformed.
    BadHook,
    /// A model reference is not of the form PROVIDER/MODEL.
    BadModelRef,
    /// A module's path is not a plain path inside the repository.
    BadModulePath,
    /// A name has characters or a form that the target refuses.
    BadName,
    /// A number is not one that the target can store.
    BadNumber,
    /// A path has a form that the target refuses.
    BadPath,
    /// The profile's name is refused.
    BadProfile,
    /// A permission rule is malformed, and is dropped, alone or with its file.
    BadRule,
    /// A scope rule names a path that cannot be used.
    BadScopeTarget,
    /// An MCP server's entry is incomplete, and is skipped.
    BadServer,
    /// A text is empty, too long, or holds characters that are refused.
    BadText,
    /// A workflow file is invalid.
    BadWorkflow,
    /// The manifest clashes with the base InstallConfig.
    BaseConflict,
    /// Two launch options exclude each other.
    ConflictingOptions,
    /// A permission rule adds nothing to a wider one.
    CoveredRule,
    /// A manifest holds something that looks like a credential.
    Credential,
    /// The working folder is outside the agent's scope.
    CwdOutsideScope,
    /// A hook's matcher fits no tool.
    DeadMatcher,
    /// A permission rule can never match.
    DeadRule,
    /// There are several modules, and none is named as the default.
    DefaultModuleMissing,
    /// The default module is not among the modules.
    DefaultModuleUnknown,
    /// A key has a dot in its name where nested tables were meant.
    DottedKey,
    /// Two entries share a name that must be unique.
    Duplicate,
    /// A key is written twice in one table, and only the last counts.
    DuplicateKey,
    /// A permission rule repeats another.
    DuplicateRule,
    /// A file is not in an encoding that the target reads.
    Encoding,
    /// An input that holds variables is marked as a secret.
    EnvAsSecret,
    /// An input for variables does not fit its module.
    EnvInput,
    /// A value stops the target at launch.
    FatalValue,
    /// A feature names an input that cannot belong to it.
    FeatureInput,
    /// A key has a name that the target refuses anywhere.
    ForbiddenKey,
    /// The model's settings lack something that no catalog supplies.
    IncompleteModel,
    /// A machine-wide file is skipped, because ordinary users could change it.
    InsecureFile,
    /// An instruction file holds characters that a model reads and a person does not see.
    InvisibleText,
    /// The API key's source does not fit the provider.
    KeySource,
    /// A permission rule matches less, or more, than it seems to.
    LeakyRule,
    /// A file exceeds one of whyconf's own limits.
    Limit,
    /// A character only looks like the syntax that was meant.
    LookAlike,
    /// An old key makes the target's migration fail.
    MigrationFails,
    /// A file lies where the target does not look for it.
    MisplacedFile,
    /// A key is written in the wrong table, or in the wrong file.
    MisplacedKey,
    /// A skill is not found, because of its name or its place.
    MisplacedSkill,
    /// The target's parser reads a value as something other than what is written.
    Misread,
    /// A file that an option, a variable or a setting names does not exist.
    MissingFile,
    /// A folder that a setting names does not exist.
    MissingFolder,
    /// An instruction file imports a file that does not exist.
    MissingImport,
    /// A required key is not set.
    MissingKey,
    /// A table lacks a required member.
    MissingMember,
    /// A requirement lacks a scope that it needs.
    MissingScope,
    /// The script or program of a hook or a server does not exist.
    MissingScript,
    /// A requirement does not say where one of its values goes.
    MissingSlot,
    /// Two forms of environment filter stand in one file.
    MixedFilters,
    /// A project's `.env` decides which file is the global one.
    MovedGlobalFile,
    /// A member needs a newer apiVersion than the manifest declares.
    NeedsNewerVersion,
    /// A manifest's apiVersion is newer than the versions that whyconf models.
    NewerVersion,
    /// No API key is found.
    NoApiKey,
    /// The repository has no manifest.
    NoManifest,
    /// A database file holds something else.
    NotADatabase,
    /// A path is a link or a folder, where a regular file is needed.
    NotAFile,
    /// A file's top level is not a table.
    NotATable,
    /// The module has no code, so the checks that need it are skipped.
    NotCompiled,
    /// A required value is delivered nowhere.
    NotDelivered,
    /// The program of a hook or a server lacks the permission to be run.
    NotExecutable,
    /// Something may change the result, and whyconf does not model it.
    NotModelled,
    /// The program of a hook or a server is not on this machine's PATH.
    NotOnPath,
    /// A key has been replaced by another, and is no longer read.
    OldKey,
    /// A number is too small or too large.
    OutOfRange,
    /// The module lacks an output that the manifest uses.
    OutputMissing,
    /// An output that would be published is marked sensitive.
    OutputSensitive,
    /// One output is used with two types.
    OutputTypeConflict,
    /// A project's link, import or setting leads to a file outside its repository.
    OutsideProject,
    /// A plugin is switched on, but is absent or invalid.
    PluginNotLoaded,
    /// A permission rule never decides, because a stricter one matches all that it does.
    OverruledRule,
    /// The operator's policy forbids this.
    Policy,
    /// A project's file sets a key that projects may not set.
    ProjectKey,
    /// A key cannot be set on the command line.
    RefusedKey,
    /// A value, or a combination of values, is refused.
    RefusedValue,
    /// An input is both required and given a default.
    RequiredDefault,
    /// A value is outside an administrator's limits, and gives way to another.
    Requirement,
    /// A binding has a name that the host keeps for itself.
    ReservedBinding,
    /// A secret input does not come from the user.
    SecretNeedsUser,
    /// A file that is shared through the repository holds what looks like a real credential.
    SharedSecret,
    /// An instruction file has an import that the target does not follow, or that forms a circle.
    SkippedImport,
    /// MCP servers are configured, but a normal launch starts none.
    ServersNotStarted,
    /// The target found a settings file broken, renamed it, and runs without it.
    SetAside,
    /// The target leaves the home folder at its start.
    StartedInHome,
    /// A file does not parse.
    Syntax,
    /// A prompt template cannot be found or rendered.
    Template,
    /// An instruction file is too long, and the model gets only part of it.
    TextCut,
    /// A document is nested more deeply than the target allows.
    TooDeep,
    /// A file is larger than the target allows.
    TooLarge,
    /// A kind of requirement is listed more often than it may be.
    TooManyOfKind,
    /// A value has the wrong type.
    TypeMismatch,
    /// A name refers to no declared input.
    UnknownInput,
    /// The target does not know a key.
    UnknownKey,
    /// A table has a member that the target refuses.
    UnknownMember,
    /// A model's provider is in no catalog.
    UnknownProvider,
    /// A model is in no catalog.
    UnlistedModel,
    /// A file cannot be read.
    Unreadable,
    /// A value uses a variable that is not set.
    UnsetVariable,
    /// The module is outside what the server can compile.
    UnsupportedModule,
    /// A file, or part of it, does not count until its folder is trusted.
    Untrusted,
    /// A plain value stands where a group of settings belongs, and is dropped.
    ValueOverGroup,
    /// An input and its module's variable disagree about a default.
    VariableDefault,
    /// The module lacks a variable that the manifest uses.
    VariableMissing,
    /// A variable that receives text has another type.
    VariableNotString,
    /// An input and its module's variable have different types.
    VariableType,
    /// A key is set in a layer where it does not count.
    WrongLayer,
}

impl Code {
    /// The name in JSON and on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The code that `name` is most likely a misspelling of.
    pub fn nearest(name: &str) -> Option<Self> {
        let distance = |code: &Self| strsim::osa_distance(name, code.name());
        let nearest = Self::iter().min_by_key(distance)?;
        (distance(&nearest) <= 3).then_some(nearest)
    }
}
