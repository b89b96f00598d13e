//! The operator's policy: what a module may contain, and what a manifest may ask for.

use std::collections::BTreeSet;

use crate::model::Node;
use crate::targets::javascript;

const DEFAULT_REGISTRY: &str = "registry.opentofu.org";

/// The scopes that the host knows. A policy can only narrow them.
const HOST_SCOPES: [&str; 6] = [
    "openid",
    "profile",
    "email",
    "offline_access",
    "capsules:read",
    "capsules:write",
];

/// A member of the policy's `repositoryInstallUx`.
#[derive(Clone, Copy, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum Limit {
    RequiredManifestApiVersion,
    AllowedSourceKinds,
    AllowedRequirementKinds,
    AllowedOidcScopes,
    AllowedInterfacePermissions,
    AllowedInterfaceDeliveryTypes,
    AllowedInterfaceBindingProfiles,
}

/// What an absent list means differs from one list to the next, so each has a method that says.
#[derive(Clone, Copy)]
pub struct Policy<'a>(Option<&'a Node>);

impl<'a> Policy<'a> {
    /// The policy in the effective `settings`.
    pub fn of(settings: &'a Node) -> Self {
        Self(settings.at("installConfig.policy"))
    }

    fn member(self, name: &str) -> Option<&'a Node> {
        self.0?.get(name)
    }

    /// The value of a limit, if the policy sets it.
    pub fn limit(self, limit: Limit) -> Option<&'a Node> {
        let value = self.member("repositoryInstallUx")?.get(limit.into())?;
        value.is_truthy().then_some(value)
    }

    /// For the lists that can only narrow: if one is absent, everything is allowed.
    pub fn narrowing_allows(self, limit: Limit, word: &str) -> bool {
        self.limit(limit).is_none_or(|list| has(list, word))
    }

    pub fn allows_scope(self, scope: &str) -> bool {
        HOST_SCOPES.contains(&scope) && self.narrowing_allows(Limit::AllowedOidcScopes, scope)
    }

    pub fn allows_permission(self, permission: &str) -> bool {
        let list = self.limit(Limit::AllowedInterfacePermissions);
        list.is_some_and(|list| has(list, permission))
    }

    pub fn allows_delivery(self, delivery: &str) -> bool {
        match self.limit(Limit::AllowedInterfaceDeliveryTypes) {
            Some(list) => has(list, delivery),
            None => delivery == "none",
        }
    }

    /// Whether exactly these permissions may be combined with this delivery.
    pub fn allows_combination(self, permissions: &BTreeSet<&str>, delivery: &str) -> bool {
        let Some(profiles) = self.limit(Limit::AllowedInterfaceBindingProfiles) else {
            return true;
        };
        profiles.items().iter().any(|profile| {
            profile.str_at("deliveryType") == Some(delivery)
                && profile.strings_at("permissions").collect::<BTreeSet<_>>() == *permissions
        })
    }

    /// A provisioner runs any command, so each must be listed by name. `*` does not count here.
    pub fn allows_provisioner(self, name: &str) -> bool {
        let list = self.member("allowedProvisionerTypes");
        list.is_some_and(|list| has(list, name))
    }

    pub fn allows_external_data(self) -> bool {
        let list = self.member("allowedDataSourceTypes");
        list.is_some_and(|list| has(list, "external") || has(list, "*"))
    }

    pub fn allows_resource(self, resource_type: &str) -> bool {
        let list = self.member("allowedResourceTypes");
        list.is_none_or(|list| has(list, resource_type) || has(list, "*"))
    }

    pub fn allows_provider(self, source: &str) -> bool {
        let Some(list) = self.member("allowedProviders") else {
            return true;
        };
        let wanted = full_provider_source(source);
        list.strings()
            .any(|entry| entry == "*" || full_provider_source(entry) == wanted)
    }
}

fn has(list: &Node, word: &str) -> bool {
    list.strings().any(|entry| entry == word)
}

/// `registry.opentofu.org/hashicorp/aws` for `HashiCorp/AWS`.
fn full_provider_source(source: &str) -> String {
    let source = javascript::trim(source).to_lowercase();
    if source.split('/').count() == 2 {
        format!("{DEFAULT_REGISTRY}/{source}")
    } else {
        source
    }
}
