//! The outputs that interfaces publish, and the access to interfaces that a module asks for.

use super::Compiler;
use crate::model::Code;
use crate::targets::takosumi::located::{Located, member_of_each};
use crate::targets::takosumi::manifest::inputs_from_outputs;
use crate::targets::takosumi::policy::Limit;

impl Compiler<'_> {
    pub(super) fn check_interfaces(&mut self, entry: &Located) {
        for name in member_of_each(&inputs_from_outputs(entry), "outputName") {
            self.check_output(&name);
        }
        for interface in entry.items_at("interfaces") {
            for request in interface.items_at("bindingRequests") {
                self.check_access_request(&request);
            }
        }
    }

    fn check_output(&mut self, name: &Located) {
        let Some(wanted) = name.text() else { return };
        let faults = &mut self.faults;
        let Some(output) = self.module.outputs.get(wanted) else {
            let problem = format!("is {wanted}, but the module declares no such output");
            faults.fail(name, Code::OutputMissing, problem);
            return;
        };
        if output.is_sensitive == Some(true) {
            let problem = "is a sensitive output, and an interface is public";
            let fault = faults.in_value(name, Code::OutputSensitive, problem);
            faults.add(fault.see("the output", output.place.clone()));
        }
    }

    /// A binding request, or a requirement of the kind `interface.consume`.
    pub(super) fn check_access_request(&mut self, request: &Located) {
        let mut is_each_allowed = true;
        for permission in request.items_at("permissions") {
            if !self.policy.allows_permission(&permission.node.bare()) {
                let problem = "is a permission that the policy does not allow";
                self.refuse(&permission, problem, Limit::AllowedInterfacePermissions);
                is_each_allowed = false;
            }
        }
        let Some(delivery) = request.at("delivery.type") else {
            return;
        };
        let delivery_type = delivery.node.bare();
        if !self.policy.allows_delivery(&delivery_type) {
            let problem = "is a delivery that the policy does not allow";
            self.refuse(&delivery, problem, Limit::AllowedInterfaceDeliveryTypes);
            is_each_allowed = false;
        }
        let permissions = request.node.strings_at("permissions").collect();
        if is_each_allowed && !self.policy.allows_combination(&permissions, &delivery_type) {
            let problem = "has permissions and a delivery that the policy does not allow together";
            self.refuse(request, problem, Limit::AllowedInterfaceBindingProfiles);
        }
    }
}
