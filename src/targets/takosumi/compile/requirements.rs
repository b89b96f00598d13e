//! Each requirement against the policy, and against the names that it is delivered to.

use super::Compiler;
use crate::model::{Code, Diagnostic};
use crate::targets::takosumi::located::{Located, word_at};
use crate::targets::takosumi::policy::Limit;
use crate::targets::takosumi::words::{Destination, OIDC_BINDING_SLOTS, RequirementKind};

const RESERVED_BINDINGS: [&str; 6] = [
    "TAKOFORM_ENDPOINT",
    "TAKOFORM_SPACE",
    "TAKOFORM_TOKEN",
    "TAKOSUMI_CAPSULE_ID",
    "TAKOSUMI_WORKSPACE_ID",
    "TAKOSUMI_RUN_ID",
];

/// What the policy check assumes if `scopes` is not written. Only the first two are then stored.
const ASSUMED_SCOPES: [&str; 3] = ["openid", "profile", "email"];

impl Compiler<'_> {
    pub(super) fn check_requirement(&mut self, requirement: &Located) {
        let Some(written) = requirement.get("kind") else {
            return;
        };
        let Some(kind) = word_at(requirement.node, "kind") else {
            return;
        };
        let limit = Limit::AllowedRequirementKinds;
        if !self.policy.narrowing_allows(limit, &written.node.bare()) {
            let problem = "is a requirement that the policy does not allow";
            self.refuse(&written, problem, limit);
        }
        match kind {
            RequirementKind::Oidc => self.check_scopes(requirement),
            RequirementKind::Consume => self.check_access_request(requirement),
            RequirementKind::GeneratedSecret | RequirementKind::Endpoint => {}
        }
        let Some(deliver) = requirement.get("deliver") else {
            return;
        };
        for destination in [Destination::Variables, Destination::Bindings] {
            if let Some(mapping) = deliver.get(destination.member()) {
                self.check_receivers(&mapping, destination);
                self.check_slots(&deliver, &mapping, kind, destination);
            }
        }
    }

    fn check_receivers(&mut self, mapping: &Located, destination: Destination) {
        for receiver in mapping.members() {
            match destination {
                Destination::Variables => {
                    if let Some(variable) = self.variable(&receiver) {
                        self.check_takes_text(&receiver, variable);
                    }
                }
                Destination::Bindings => {
                    if RESERVED_BINDINGS.contains(&receiver.text().unwrap_or_default()) {
                        let problem = "is a binding name that the host keeps for itself";
                        self.faults.fail(&receiver, Code::ReservedBinding, problem);
                    }
                }
            }
        }
    }

    fn check_slots(
        &mut self,
        deliver: &Located,
        mapping: &Located,
        kind: RequirementKind,
        destination: Destination,
    ) {
        let lacks = |slot: &str| mapping.node.get(slot).is_none();
        if kind == RequirementKind::Endpoint && lacks("url") && lacks("subdomain") {
            let problem = "needs the slot url or subdomain";
            self.faults.fail(deliver, Code::MissingSlot, problem);
        }
        match (kind, destination) {
            (RequirementKind::Oidc, Destination::Bindings) => {
                for slot in OIDC_BINDING_SLOTS.into_iter().filter(|slot| lacks(slot)) {
                    let problem = format!("needs the slot {slot}, as OIDC through bindings does");
                    self.faults.fail(deliver, Code::MissingSlot, problem);
                }
            }
            (RequirementKind::GeneratedSecret, Destination::Variables)
            | (RequirementKind::Endpoint, Destination::Bindings) => {
                let message =
                    format!("deliver compiles, but Takosumi delivers no {kind} to {destination}");
                let warning = Diagnostic::warning(Code::NotDelivered, message)
                    .at(self.faults.place(deliver.node))
                    .about(deliver.key());
                self.faults.add(warning);
            }
            _ => {}
        }
    }

    fn check_scopes(&mut self, oidc: &Located) {
        let written = oidc.get("scopes");
        let scopes = match &written {
            Some(list) => list.node.strings().collect(),
            None => ASSUMED_SCOPES.to_vec(),
        };
        let at = written.as_ref().unwrap_or(oidc);
        if !scopes.contains(&"openid") {
            self.faults
                .fail(at, Code::MissingScope, "must include openid");
        }
        for scope in scopes {
            if !self.policy.allows_scope(scope) {
                let problem = format!("asks for the scope {scope}, which is not allowed");
                self.refuse(at, problem, Limit::AllowedOidcScopes);
            }
        }
    }
}
