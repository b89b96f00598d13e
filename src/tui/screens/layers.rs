//! Every place looked at, weakest first.

use std::sync::OnceLock;

use super::{Screen, matching};
use crate::model::{LayerId, Status};
use crate::present::layer::{self, Tally};
use crate::present::{Line, Tone, width_of};
use crate::tui::data::{Data, Subject};
use crate::tui::search::Entry;

#[derive(Default)]
pub struct Layers {
    rows: Vec<LayerId>,
    tallies: Vec<Tally>,
    /// Kept for each row, as making one looks at every field.
    details: Vec<OnceLock<Vec<Line>>>,
    name_width: usize,
}

impl Screen for Layers {
    fn rebuild(&mut self, data: &Data, query: &str, _: usize) {
        let report = &data.report;
        self.rows = matching(report.layer_ids().collect(), query, |id| Entry {
            name: report.layer(id).id.clone(),
            rest: format!(
                "{} {}",
                report.layer(id).status.word(),
                layer::file(report, id)
            ),
        });
        self.tallies = layer::tallies(report);
        self.details = vec![OnceLock::new(); self.rows.len()];
        self.name_width = report
            .layers
            .iter()
            .map(|layer| width_of(&layer.id))
            .max()
            .unwrap_or(0);
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let (report, id) = (&data.report, self.rows[index]);
        let (status, name_width) = (&report.layer(id).status, self.name_width.min(width / 4));
        let start = layer::status(status)
            .padded(10)
            .then(layer::name(report, id).fitted(name_width))
            .plain("  ");
        let tally = self.tallies[id.index()].line();
        let room = width.saturating_sub(start.width() + tally.width());
        let file = Line::of(
            if *status == Status::Missing {
                Tone::Dim
            } else {
                Tone::Plain
            },
            layer::file(report, id),
        );
        start
            .then(file.clipped_left(room.saturating_sub(1)).padded(room))
            .then(tally)
    }

    fn subject(&self, data: &Data, index: usize) -> Subject {
        Subject::of_layer(&data.report, self.rows[index])
    }

    fn detail(&self, data: &Data, index: usize, _: (usize, usize)) -> (Line, Vec<Line>) {
        let (report, id) = (&data.report, self.rows[index]);
        (
            layer::name(report, id),
            self.details[index]
                .get_or_init(|| layer::explain(report, id))
                .clone(),
        )
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let loaded = data
            .report
            .layers
            .iter()
            .filter(|layer| layer.is_loaded())
            .count();
        Some(format!(
            "weakest first · {loaded} of {} loaded",
            data.report.layers.len()
        ))
    }

    fn advice(&self, _: &Data) -> String {
        "There are no layers. Press t for another target.".into()
    }

    fn start(&self, data: &Data) -> usize {
        data.report.global_layer().map_or(0, LayerId::index)
    }
}
