//! Takosumi's rules that no recorded case has.

use serde_json::{Value, json};

use crate::tree::{Tree, assert_has, assert_lacks};

const MANIFEST: &str = "home/proj/.well-known/takosumi.json";
const MAIN: &str = "home/proj/main.tf";

fn manifest(version: &str, modules: Value) -> String {
    let version = format!("takosumi.com/{version}");
    json!({"apiVersion": version, "kind": "Repository", "install": {"modules": modules}})
        .to_string()
}

/// A repository whose one module has this entry, and these other files.
fn repository(entry: Value, files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files);
    tree.write(MANIFEST, manifest("v2.3", json!({".": entry})));
    tree
}

fn install_config(tree: &Tree) -> Value {
    tree.json("show --reveal")["effective"]["installConfig"].take()
}

#[test]
fn a_later_version_gets_no_advice_from_older_rules() {
    let modules = json!({"a": {"inputs": []}, "b": {"inputs": [], "novelty": "Zq9"}});
    let tree = Tree::new(&[(MANIFEST, &manifest("v2.4", modules))]);
    assert_eq!(tree.codes(""), ["newer-version"]);
    let printed = tree.run_line("check").out;
    assert_has(&printed, "is newer than takosumi.com/v2.3");
    assert_lacks(&printed, "defaultModule");
}

#[test]
fn oidc_through_bindings_compiles_to_capabilities() {
    let bindings = json!({
        "issuerUrl": "I", "accountsUrl": "A", "clientId": "C", "ownerSubject": "O", "redirectUri": "R",
    });
    let oidc = json!({"kind": "identity.oidc", "callbackPath": " /cb ", "deliver": {"bindings": bindings}});
    let tree = repository(json!({"inputs": [], "requires": [oidc]}), &[(MAIN, "")]);
    let binding = |name: &str| {
        let reference = format!("capability:repository/{name}");
        json!({"binding": name, "capabilityRef": reference})
    };
    let expected = json!({
        "kind": "public_oidc",
        "id": "repository-oidc",
        "callbackPath": "/cb",
        "scopes": ["openid", "profile"],
        "bindings": {
            "issuerUrl": binding("I"),
            "clientId": binding("C"),
            "ownerSubject": binding("O"),
            "redirectUri": binding("R"),
        },
    });
    let runtime = &install_config(&tree)["hostRuntimeMaterialization"];
    assert_eq!(runtime["requirements"], json!({"0": expected}));
}

#[test]
fn a_refused_manifest_is_not_marked_as_accepted() {
    let tree = repository(json!({"inputs": []}), &[(MAIN, "")]);
    let status = "/installExperience/repositoryInstallUx/status";
    assert_eq!(
        install_config(&tree).pointer(status),
        Some(&json!("accepted"))
    );
    tree.write(MAIN, "provisioner \"file\" {}");
    assert_eq!(install_config(&tree).pointer(status), None);
}

#[test]
fn a_module_is_unsupported_for_reasons_that_its_code_does_not_show() {
    for (file, text, reason) in [
        ("home/proj/sub/main.tf", "", "no .tf file lies directly"),
        (
            "home/proj/.terraform.lock.hcl",
            "",
            "no .tf file lies directly",
        ),
        (
            MAIN,
            "module \"m\" { source = \"../proj\" }",
            "leaves its folder",
        ),
        (MAIN, "data \"external\" {}", "external data source"),
    ] {
        let tree = repository(json!({"inputs": []}), &[(file, text)]);
        assert_eq!(tree.codes(""), ["unsupported-module"], "{file}: {text}");
        assert_has(&tree.run_line("check").out, reason);
    }
}

#[test]
fn deeply_nested_code_names_the_limit() {
    let nested = "variable \"a\" {".repeat(5000) + &"}".repeat(5000);
    let tree = repository(json!({"inputs": []}), &[(MAIN, &nested)]);
    assert_eq!(tree.codes(""), ["limit"]);
}

#[cfg(unix)]
#[test]
fn no_link_on_the_way_to_a_module_is_followed() {
    let tree = Tree::new(&[
        (
            MANIFEST,
            &manifest("v1", json!({"linked/app": {"inputs": []}})),
        ),
        ("home/private/app/main.tf", "provisioner \"Zq9\" {}"),
    ]);
    std::os::unix::fs::symlink("../private", tree.cwd.join("linked")).unwrap();
    assert_eq!(tree.codes(""), ["not-compiled"]);
}
