//! The sides of a comparison within one report: a layer, or the effective settings.

use std::sync::Arc;

use super::{KeyRow, Wanted, compare_trees};
use crate::model::{LayerId, LayerKind, Node, Report, Source};
use crate::present::{Line, Tone, layer};

const EFFECTIVE: &str = "effective";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Layer(LayerId),
    Effective,
}

impl Side {
    /// Every side that has something to compare.
    pub fn all(report: &Report) -> Vec<Self> {
        let mut sides = Vec::new();
        for id in report.layer_ids() {
            let layer = report.layer(id);
            if layer.tree.is_some() || layer.source.is_some() {
                sides.push(Self::Layer(id));
            }
        }
        sides.push(Self::Effective);
        sides
    }

    /// The global layer against the strongest other one that sets something.
    pub fn usual_pair(report: &Report) -> [Self; 2] {
        let mut used = Vec::new();
        for id in report.layer_ids() {
            let layer = report.layer(id);
            let has_values = layer
                .settings()
                .is_some_and(|tree| tree.members().next().is_some());
            if has_values && layer.is_loaded() && layer.kind != LayerKind::Defaults {
                used.push(id);
            }
        }
        let left = match (report.global_layer(), used.as_slice()) {
            (Some(global), _) if used.contains(&global) => global,
            (_, [.., second_strongest, _]) => *second_strongest,
            _ => LayerId::DEFAULTS,
        };
        let right = used.into_iter().rfind(|id| *id != left);
        [
            Self::Layer(left),
            right.map_or(Self::Effective, Self::Layer),
        ]
    }

    /// The side with exactly this id.
    pub fn named(report: &Report, name: &str) -> Option<Self> {
        if name == EFFECTIVE {
            return Some(Self::Effective);
        }
        report.layer_named(name).map(Self::Layer)
    }

    /// The sides that `name` is short for, as `gemini` is for `project:gemini`. Those with content
    /// count before those without.
    pub fn ending_in(report: &Report, name: &str) -> Vec<Self> {
        let fits = |side: &Self| {
            let parts = side.id(report).split_once(':');
            parts.is_some_and(|(_, end)| end == name)
        };
        let with_content: Vec<Self> = Self::all(report).into_iter().filter(fits).collect();
        if with_content.is_empty() {
            return report.layer_ids().map(Self::Layer).filter(fits).collect();
        }
        with_content
    }

    pub fn id(self, report: &Report) -> &str {
        match self {
            Self::Layer(id) => &report.layer(id).id,
            Self::Effective => EFFECTIVE,
        }
    }

    /// What people call it. Commands take its [`id`](Self::id).
    pub fn name(self, report: &Report) -> &str {
        match self {
            Self::Layer(id) => report.layer(id).name(),
            Self::Effective => EFFECTIVE,
        }
    }

    pub fn badge(self, report: &Report) -> Line {
        match self {
            Self::Layer(id) => layer::badge(report, id),
            Self::Effective => Line::of(Tone::Strong, EFFECTIVE),
        }
    }

    /// The badge, and the file if there is one.
    pub fn title(self, report: &Report) -> Line {
        match self {
            Self::Layer(id) => self
                .badge(report)
                .dim(format!("  {}", layer::file(report, id))),
            Self::Effective => self.badge(report),
        }
    }

    pub fn tree(self, report: &Report) -> Option<&Node> {
        match self {
            Self::Layer(id) => report.layer(id).tree.as_ref(),
            Self::Effective => Some(&report.effective),
        }
    }

    /// The layer's own text where that may be shown, and else its values as YAML.
    pub fn source(self, report: &Report) -> Arc<Source> {
        if let Self::Layer(id) = self
            && !report.layer(id).private
            && let Some(source) = &report.layer(id).source
        {
            return Arc::clone(source);
        }
        let yaml = match self.tree(report) {
            Some(tree) => serde_yaml::to_string(tree).unwrap_or_default(),
            None => String::new(),
        };
        Arc::new(Source::inline(&yaml))
    }
}

/// One row for each value of either side, so that formats do not matter.
pub fn by_key(report: &Report, sides: [Side; 2]) -> Vec<KeyRow> {
    compare_trees(sides.map(|side| side.tree(report)), Wanted::Everything)
}
