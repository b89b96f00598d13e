//! What an input compiles to: an entry of the install form, and perhaps a value and a projection.

use super::{Compiled, derived, key, object};
use crate::model::{LayerId, Node, Origin, Report};
use crate::targets::takosumi::located::word_at;
use crate::targets::takosumi::module::Module;
use crate::targets::takosumi::words::{Role, SourceKind};

const FORM: &str = "variablePresentation";

impl Compiled {
    pub(super) fn add_input(&mut self, input: &Node) {
        let (Some(name), Some(source)) = (input.str_at("name"), input.at("source.kind")) else {
            return;
        };
        self.add_role(input);

        let mut entry = input.clone();
        entry.take_at("source");
        entry.take_at("role");
        match word_at(input, "source.kind") {
            Some(SourceKind::User) => {}
            Some(SourceKind::CapsuleName | SourceKind::WorkspaceScopedCapsuleName) => {
                self.fill_from_capsule_name(name, source, &mut entry);
            }
            // The module's own default is used, so the form has nothing to show.
            Some(SourceKind::ModuleDefault) | None => return,
        }
        self.manifest.put(&key([FORM, name]), entry);
    }

    fn fill_from_capsule_name(&mut self, name: &str, source: &Node, entry: &mut Node) {
        let value = derived(format!("<{}>", source.bare()), source);
        let value = value.noted("The host fills this in at install.");
        self.manifest.put(&key(["variableMapping", name]), value);
        let default = object(source, vec![("source", source.clone())]);
        entry.put_at("defaultValue", default);

        let rule = "Only a user input can be required.";
        if let Some(required) = entry.at_mut("required")
            && required.as_bool() == Some(true)
        {
            required.drop_because(rule);
        }
        let required = Node::new(false, Origin::default()).noted(rule);
        self.defaults.put(&key([FORM, name, "required"]), required);
    }

    fn add_role(&mut self, input: &Node) {
        let (Some(name), Some(role)) = (input.get("name"), input.get("role")) else {
            return;
        };
        let mut members = vec![("variable", name.clone())];
        if word_at(input, "role") == Some(Role::InitialSecret)
            && let Some(required) = input.get("required")
            && required.as_bool() == Some(false)
        {
            members.push(("optional", derived(true, required)));
        }
        self.add_projection(&role.bare(), role, members);
    }

    /// Fills in what the form's entry may leave out: its type, and whether it is required.
    pub(super) fn add_variable_facts(
        &mut self,
        input: &Node,
        module: &Module,
        report: &Report,
        layer: LayerId,
    ) {
        let Some(name) = input.str_at("name") else {
            return;
        };
        let Some(variable) = module.variables.get(name) else {
            return;
        };
        if self.manifest.find(&key([FORM, name])).is_none() {
            return;
        }
        if word_at(input, "source.kind") == Some(SourceKind::User) {
            let required = Node::new(!variable.has_default, Origin::default())
                .noted("A user input is required unless its variable has a default.");
            self.defaults.put(&key([FORM, name, "required"]), required);
        }
        if let Some(kind) = variable.kind
            && let Some(path) = variable.place.path()
            && let Some(line) = variable.place.line()
        {
            let note = format!("The variable's type, from {}:{line}.", report.short(path));
            let kind = Node::new(kind.to_string(), Origin::of(layer)).noted(note);
            self.module.put(&key([FORM, name, "type"]), kind);
        }
    }
}
