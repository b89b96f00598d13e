//! How omp converts the keys of its older releases. A new key in the same group always wins.

use crate::cascade::rename;
use crate::model::{Node, Value};
use crate::targets::pi::settings::Migration::{self, *};
use crate::targets::pi::settings::ThemeRules;

#[rustfmt::skip]
pub const ALL: &[Migration] = &[
    Nest(WITH_DOTS),
    Rename("queueMode", "steeringMode"),
    Words("doubleEscapeAction", &[("branch", "rewind")]),
    Convert { old: "collapseChangelog", new: "startup.changelogMode", value: changelog_mode },
    PlainTheme(&THEMES),
    Rename("inspect_image.timeoutMs", "images.questionTimeoutMs"),
    Switch { key: "task.eager", on: "always", off: "default" },
    Switch { key: "todo.eager", on: "always", off: "default" },
    Switch { key: "features.unexpectedStopDetection", on: "smart", off: "none" },
    Other(split_isolation_mode),
    Words("isolation.backend", ISOLATION_BACKENDS),
    Words("edit.mode", EDIT_MODES),
    Words("edit.modelVariants", EDIT_MODES),
    Other(compaction_as_methods),
    Switch { key: "snapcompact.systemPrompt", on: "all", off: "none" },
    Switch { key: "inlineToolDescriptors", on: "on", off: "off" },
    Words("statusLine.leftSegments", &[("plan_mode", "mode")]),
    Words("statusLine.rightSegments", &[("plan_mode", "mode")]),
    Rename("statusLine.segmentOptions.plan_mode", "statusLine.segmentOptions.mode"),
    Words("providers.tinyModel", TINY_MODELS),
    Switch { key: "codexResets.autoRedeem", on: "yes", off: "no" },
    Other(memories_as_backend),
    Words("memory.backend", &[("mnemosyne", "mnemopi")]),
    Rename("mnemosyne", "mnemopi"),
    Convert { old: "hindsight.dynamicBankId", new: "hindsight.scoping", value: bank_scoping },
    Convert { old: "hindsight.agentName", new: "hindsight.bankId", value: bank_id },
    Other(sleep_switches_as_mode),
    Rename("find.enabled", "glob.enabled"),
    Rename("search.enabled", "grep.enabled"),
    Rename("search.contextBefore", "grep.contextBefore"),
    Rename("search.contextAfter", "grep.contextAfter"),
    Other(tier_per_family),
    Rename("serviceTierSubagent", "tier.subagent"),
    Rename("serviceTierAdvisor", "tier.advisor"),
    Words("tier.subagent", ONE_FAMILY_TIERS),
    Words("tier.advisor", ONE_FAMILY_TIERS),
    Convert { old: "advisor.subagents", new: "task.agentAdvisor.task", value: boolean },
    Switch { key: "task.agentPrewalk", on: "on", off: "off" },
    Switch { key: "task.agentAdvisor", on: "on", off: "off" },
    Rename("dev.autoqa.consent", "dev.autoqaConsent"),
    Rename("todo.reminders.max", "todo.remindersMax"),
    RetireTables(&["dev.autoqa", "todo.reminders"]),
    Convert { old: "providers.webSearch", new: "providers.webSearchOrder", value: search_order },
    Convert { old: "providers.image", new: "providers.imageOrder", value: image_order },
    Other(exa_needs_search),
    Retire(RETIRED),
];

const WITH_DOTS: &[&str] = &[
    "advisor.subagents",
    "compaction.methodOrder",
    "compaction.remoteEnabled",
    "compaction.strategy",
    "dev.autoqa.consent",
    "exa.enableSearch",
    "exa.enabled",
    "features.unexpectedStopDetection",
    "find.enabled",
    "inspect_image.timeoutMs",
    "isolation.backend",
    "power.declareUserActive",
    "power.preventDisplaySleep",
    "power.preventIdleSleep",
    "power.preventSystemSleep",
    "providers.image",
    "providers.webSearch",
    "search.contextAfter",
    "search.contextBefore",
    "search.enabled",
    "startup.changelogMode",
    "task.isolation.enabled",
    "task.isolation.mode",
    "todo.reminders.max",
];

/// Whatever is left at these keys after the conversions.
const RETIRED: &[&str] = &[
    "advisor.subagents",
    "collapseChangelog",
    "compaction.remoteEnabled",
    "compaction.strategy",
    "computer.backend",
    "exa.enableResearcher",
    "exa.enableSearch",
    "exa.enableWebsets",
    "fastModeScope",
    "find",
    "hindsight.agentName",
    "hindsight.dynamicBankId",
    "hindsight.mentalModelRefreshIntervalMs",
    "inspect_image",
    "lastChangelogVersion",
    "mcp.discoveryDefaultServers",
    "mcp.discoveryMode",
    "power.declareUserActive",
    "power.preventDisplaySleep",
    "power.preventIdleSleep",
    "power.preventSystemSleep",
    "providers.image",
    "providers.parallelFetch",
    "providers.webSearch",
    "readHashLines",
    "search",
    "serviceTier",
    "serviceTierAdvisor",
    "serviceTierSubagent",
    "task.isolation.mode",
    "task.simple",
    "tools.discoveryMode",
    "tools.essentialOverride",
];

const ISOLATION_BACKENDS: &[(&str, &str)] = &[
    ("worktree", "rcopy"),
    ("fuse-overlay", "overlayfs"),
    ("fuse-projfs", "projfs"),
];
const EDIT_MODES: &[(&str, &str)] = &[("atom", "hashline"), ("vim", "hashline")];
const ONE_FAMILY_TIERS: &[(&str, &str)] =
    &[("openai-only", "priority"), ("claude-only", "priority")];
const TINY_MODELS: &[(&str, &str)] = &[
    ("lfm2-350m", "lfm2.5-350m"),
    ("lfm2-700m", "lfm2.5-350m"),
    ("qwen3-0.6b", "lfm2.5-350m"),
    ("qwen2.5-0.5b", "lfm2.5-230m"),
    ("gemma-270m", "falcon-h1-90m"),
];

/// In omp's own order, separated by spaces.
const SEARCH_PROVIDERS: &str = "perplexity gemini anthropic codex xai zai exa tinyfish jina kagi \
    tavily firecrawl brave kimi parallel synthetic ollama searxng startpage duckduckgo ecosia \
    google mojeek public";
const IMAGE_PROVIDERS: &str = "openai openai-codex antigravity xai openrouter gemini deepinfra";

const THEMES: ThemeRules = ThemeRules {
    light: "light alabaster birch light-arctic light-aurora-day light-canyon light-catppuccin \
        light-cirrus light-coral light-cyberpunk light-dawn light-dunes light-eucalyptus \
        light-forest light-frost light-github light-glacier light-gruvbox light-haze \
        light-honeycomb light-lagoon light-lavender light-meadow light-mint light-monochrome \
        light-ocean light-one light-opal light-orchard light-paper light-poimandres \
        light-prism light-retro light-sand light-savanna light-solarized light-soleil \
        light-sunset light-synthwave light-tokyo-night light-wetland light-zenith limestone \
        marble pearl porcelain quartz sandstone",
    dark: "dark amethyst anthracite basalt dark-abyss dark-arctic dark-aurora dark-catppuccin \
        dark-cavern dark-copper dark-cosmos dark-cyberpunk dark-dracula dark-eclipse \
        dark-ember dark-equinox dark-forest dark-github dark-gruvbox dark-lavender \
        dark-lunar dark-midnight dark-monochrome dark-monokai dark-nebula dark-nord \
        dark-ocean dark-one dark-poimandres dark-rainforest dark-reef dark-retro \
        dark-rose-pine dark-sakura dark-slate dark-solarized dark-solstice dark-starfall \
        dark-sunset dark-swamp dark-synthwave dark-taiga dark-terminal dark-tokyo-night \
        dark-tundra dark-twilight dark-volcanic graphite mahogany obsidian onyx titanium",
    background: "colors.statusLineBg",
    reads_short_colours: true,
};

fn boolean(old: &Node) -> Option<Value> {
    old.as_bool().map(Value::Bool)
}

fn changelog_mode(old: &Node) -> Option<Value> {
    let is_collapsed = old.as_bool()?;
    let mode = if is_collapsed { "summary" } else { "expanded" };
    Some(mode.into())
}

fn bank_scoping(old: &Node) -> Option<Value> {
    old.as_bool()?.then(|| "per-project".into())
}

fn bank_id(old: &Node) -> Option<Value> {
    let name = old.as_str()?;
    (!name.trim().is_empty() && name != "omp").then(|| name.into())
}

fn search_order(old: &Node) -> Option<Value> {
    order_starting_with(old, SEARCH_PROVIDERS)
}

fn image_order(old: &Node) -> Option<Value> {
    order_starting_with(old, IMAGE_PROVIDERS)
}

/// One preferred provider becomes the list of all, with that one first.
fn order_starting_with(old: &Node, all: &str) -> Option<Value> {
    let preferred = old.as_str()?;
    let mut order: Vec<&str> = all.split(' ').collect();
    let position = order.iter().position(|known| *known == preferred)?;
    order[..=position].rotate_right(1);
    Some(list_from(old, &order))
}

fn list_from(old: &Node, words: &[&str]) -> Value {
    Value::List(
        words
            .iter()
            .map(|&word| Node::new(word, old.origin))
            .collect(),
    )
}

/// Gives a second key a value that follows from the one at `old`, unless that key is set.
fn derive(tree: &mut Node, old: &str, new: &str, value: impl Into<Value>) {
    if tree.at(new).is_none()
        && let Some(origin) = tree.at(old).map(|node| node.origin)
    {
        let note = format!("It follows from the older key {old}.");
        tree.put_at(new, Node::new(value, origin).noted(note));
    }
}

fn split_isolation_mode(tree: &mut Node) {
    let old = "task.isolation.mode";
    let Some(mode) = tree.str_at(old).map(str::to_owned) else {
        return;
    };
    let is_on = mode != "none";
    if is_on {
        derive(tree, old, "isolation.backend", mode);
    }
    rename(tree, old, "task.isolation.enabled", |node| {
        node.value = is_on.into()
    });
}

fn compaction_as_methods(tree: &mut Node) {
    let strategy = "compaction.strategy";
    let remote = "compaction.remoteEnabled";
    let has_remote = tree.bool_at(remote) != Some(false);
    let (old, mut methods) = match tree.str_at(strategy) {
        Some("context-full") => (strategy, vec!["remote", "soft"]),
        Some("handoff") => (strategy, vec!["handoff", "remote", "soft"]),
        Some("shake" | "shake-summary") => (strategy, vec!["shake", "remote", "soft"]),
        Some("snapcompact") => (strategy, vec!["snapcompact", "remote", "soft"]),
        Some("off") => (strategy, Vec::new()),
        _ if has_remote => return,
        _ => (remote, vec!["snapcompact", "handoff", "shake", "soft"]),
    };
    methods.retain(|method| has_remote || *method != "remote");
    rename(tree, old, "compaction.methodOrder", |node| {
        node.value = list_from(node, &methods)
    });
}

/// The old key stays, because it is still a setting.
fn memories_as_backend(tree: &mut Node) {
    let old = "memories.enabled";
    if let Some(is_on) = tree.bool_at(old) {
        let backend = if is_on { "local" } else { "off" };
        derive(tree, old, "memory.backend", backend);
    }
}

/// Of four switches, the strongest that is on decides.
fn sleep_switches_as_mode(tree: &mut Node) {
    let strongest_first = [
        ("power.preventSystemSleep", true, "system"),
        ("power.declareUserActive", true, "system"),
        ("power.preventDisplaySleep", true, "display"),
        ("power.preventIdleSleep", false, "off"),
        ("power.preventIdleSleep", true, "idle"),
        ("power.preventSystemSleep", false, "idle"),
        ("power.declareUserActive", false, "idle"),
        ("power.preventDisplaySleep", false, "idle"),
    ];
    for (old, value, mode) in strongest_first {
        if tree.bool_at(old) == Some(value) {
            return rename(tree, old, "power.sleepPrevention", |node| {
                node.value = mode.into()
            });
        }
    }
}

fn tier_per_family(tree: &mut Node) {
    let old = "serviceTier";
    let Some(tier) = tree.str_at(old).map(str::to_owned) else {
        return;
    };
    let (new, value) = match tier.as_str() {
        "priority" => {
            derive(tree, old, "tier.anthropic", "priority");
            derive(tree, old, "tier.google", "priority");
            ("tier.openai", "priority")
        }
        "openai-only" => ("tier.openai", "priority"),
        "claude-only" => ("tier.anthropic", "priority"),
        "auto" | "default" | "flex" | "scale" => ("tier.openai", tier.as_str()),
        _ => return,
    };
    rename(tree, old, new, |node| node.value = value.into());
}

/// Here the old key can overrule the new one, because Exa is on only if both say so.
fn exa_needs_search(tree: &mut Node) {
    let old = "exa.enableSearch";
    let new = "exa.enabled";
    let Some(searches) = tree.bool_at(old) else {
        return;
    };
    if !searches && tree.bool_at(new) == Some(true) {
        tree.take_at(new);
    }
    rename(tree, old, new, |_| {});
}
