//! Merged values that Gemini passes over, or does not start with.

use super::layers::Launch;
use super::{SCHEMA, crashes};
use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, KeyPath, Node, Origin};

pub fn apply(loader: &mut Loader, launch: &Launch) {
    read_approval_mode(loader, launch);
    check_included_folders(loader);
    crashes::report(loader);
}

fn read_approval_mode(loader: &mut Loader, launch: &Launch) {
    let key = KeyPath::dotted("general.defaultApprovalMode");
    let settings = loader.settings();
    let Some(written) = settings.find(&key).filter(|mode| mode.is_truthy()) else {
        return;
    };
    let choices = SCHEMA.setting(&key).map_or(&[][..], |row| &row.choices);
    let mode = written.as_str().unwrap_or_default();
    if mode != "yolo" && !choices.contains(&mode) {
        let message = format!("{key} must be one of {}", choices.join(", "));
        let place = loader.report().place(written.origin);
        let error = Diagnostic::fatal(Code::BadChoice, message).at(place);
        loader.emit(error.about(key));
        return;
    }

    let reason = if mode == "yolo" {
        "Only the option --yolo gives this mode. No file can."
    } else if mode != "default" && launch.distrust.is_some() {
        "An untrusted folder always gets the default mode."
    } else if mode == "plan" && settings.bool_at("general.plan.enabled") == Some(false) {
        "general.plan.enabled is false, so there is no plan mode."
    } else {
        return;
    };
    loader.overrule_setting(&key, Node::new("default", Origin::default()), reason);
}

fn check_included_folders(loader: &mut Loader) {
    let env = loader.env;
    let key = "context.includeDirectories";
    for (index, element) in loader.settings().items_at(key).iter().enumerate() {
        let Some(folder) = element.as_str() else {
            continue;
        };
        if env.is_dir(&env.expand(folder, &env.cwd)) {
            continue;
        }
        let message = format!("a folder in {key} does not exist, which stops a headless run");
        let error = Diagnostic::fatal(Code::MissingFolder, message)
            .at(loader.report().place(element.origin))
            .about(KeyPath::dotted(key).child(index))
            .help("`gemini -p` exits. In a terminal, Gemini starts without the folder.");
        loader.emit(error);
    }
}
