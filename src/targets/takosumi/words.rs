//! The fixed words of a manifest, as types. Each is spelled here as the manifest spells it.

use std::fmt;

use strum::{Display, EnumString, VariantNames};

/// Ordered from the oldest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
pub enum Version {
    #[strum(serialize = "takosumi.com/v1")]
    V1,
    #[strum(serialize = "takosumi.com/v2")]
    V2,
    #[strum(serialize = "takosumi.com/v2.1")]
    V2_1,
    #[strum(serialize = "takosumi.com/v2.2")]
    V2_2,
    #[strum(serialize = "takosumi.com/v2.3")]
    V2_3,
}

impl Version {
    pub const NEWEST: Self = Self::V2_3;

    /// Whether `written` has the form of a version and comes after [`Self::NEWEST`].
    pub fn is_newer_than_known(written: &str) -> bool {
        Self::numbers(written) > Self::numbers(&Self::NEWEST.to_string())
    }

    /// `[2, 3]` for `takosumi.com/v2.3`, and `[3, 0]` for `takosumi.com/v3`.
    fn numbers(written: &str) -> Option<[u32; 2]> {
        let digits = written.strip_prefix("takosumi.com/v")?;
        let (major, minor) = digits.split_once('.').unwrap_or((digits, "0"));
        let number = |text: &str| {
            let number: u32 = text.parse().ok()?;
            // `parse` also takes `+4` and `04`, which no version is written as.
            (number.to_string() == text).then_some(number)
        };
        Some([number(major)?, number(minor)?])
    }
}

/// Where an input's value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum SourceKind {
    User,
    CapsuleName,
    WorkspaceScopedCapsuleName,
    ModuleDefault,
}

/// What an input means to the installer.
#[derive(Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    ServiceName,
    InitialSecret,
}

/// The type of an input, and of the module's variable that it fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum VariableType {
    String,
    Number,
    Boolean,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, Display, EnumString, VariantNames)]
pub enum RequirementKind {
    #[strum(serialize = "identity.oidc")]
    Oidc,
    #[strum(serialize = "secret.generated")]
    GeneratedSecret,
    #[strum(serialize = "http.endpoint")]
    Endpoint,
    #[strum(serialize = "interface.consume")]
    Consume,
}

/// The slots that OIDC delivers to bindings. It needs all four, and drops `accountsUrl`.
pub const OIDC_BINDING_SLOTS: [&str; 4] = ["issuerUrl", "clientId", "ownerSubject", "redirectUri"];

/// Where the host delivers the values of a requirement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    /// Variables of the OpenTofu module.
    Variables,
    /// The environment of the running application.
    Bindings,
}

impl Destination {
    /// The member of `deliver` that lists the names.
    pub fn member(self) -> &'static str {
        match self {
            Self::Variables => "variables",
            Self::Bindings => "bindings",
        }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.member())
    }
}

/// Where an interface's input comes from.
#[derive(Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum InterfaceSource {
    Literal,
    Output,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_well_formed_later_version_is_newer() {
        let is_newer = |rest| Version::is_newer_than_known(&format!("takosumi.com/{rest}"));
        for newer in ["v2.4", "v2.10", "v3", "v10.1"] {
            assert!(is_newer(newer), "{newer}");
        }
        for other in ["v2.3", "v1.9", "v2.04", "v+3", "v3.", "v2.4.1", "V3", "v3 "] {
            assert!(!is_newer(other), "{other}");
        }
    }
}
