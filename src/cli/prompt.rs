//! `prompt`.

use serde_json::json;

use super::{Context, Failure, Outcome, json as form};
use crate::inspect::Need;
use crate::present::prompt::{Outline, estimated_tokens, remarks};
use crate::present::{Line, Tone};

pub fn prompt(context: &mut Context, sources: bool) -> Outcome {
    let report = context.report(Need::Prompt)?;
    let prompt = report.prompt.as_ref().ok_or_else(|| {
        Failure::Absent(format!(
            "{} is not an agent, and has no prompt",
            report.target
        ))
    })?;
    if context.json {
        let parts = prompt.parts.iter().map(|part| {
            json!({
                "kind": part.kind.word(),
                "label": part.label,
                "file": form::file(part.file.as_deref()),
                "role": part.role.word(),
            "line": part.first_line(),
            "lines": part.lines,
                "bytes": part.bytes(),
                "estimated_tokens": estimated_tokens(part.bytes()),
                "cut": part.cut,
                "text": part.text,
            })
        });
        let body = json!({
            "text": prompt.text(),
            "parts": parts.collect::<Vec<_>>(),
            "notes": prompt.notes,
            "error": prompt.error,
        });
        context.out.json(&form::envelope(report, body))?;
    } else if sources {
        context.heading(report)?;
        let outline = Outline::of(prompt);
        let columns = context.out.columns.unwrap_or(usize::MAX).min(110);
        for (index, source) in outline.sources.iter().enumerate() {
            let part = &prompt.parts[source.part];
            context.out.line(
                &Line::new()
                    .dim(format!("{:<12}", part.kind.word()))
                    .then(outline.row(report, prompt, index, columns.saturating_sub(12))),
            )?;
            part.cut.iter().try_for_each(|cut| {
                context
                    .out
                    .line(&Line::of(Tone::Warning, "✂ ").hang().plain(cut).indented(12))
            })?;
        }
        context
            .out
            .lines(&[Line::new(), Line::of(Tone::Strong, outline.total())])?;
        context.out.lines(&remarks(prompt))?;
    } else {
        context.out.exact(&(prompt.text() + "\n"))?;
    }
    prompt
        .error
        .clone()
        .map_or(Ok(()), |error| Err(Failure::Absent(error)))
}
