//! The formats for people.

use crate::{Folder, specpat};

#[test]
fn the_showcase_explains_itself_in_every_format() {
    for format in ["text", "markdown", "html"] {
        let output = specpat(&["verify", "catalog/junction.yaml", "--format", format, "--jobs", "1"]);
        assert_eq!(output.code, 1);
        assert!(
            ["junction.smv:31", "North-south gets green", "repeats forever"]
                .iter()
                .all(|text| output.stdout.contains(text)),
            "{}",
            output.stdout
        );
        insta::assert_snapshot!(format, output.stdout);
    }
}

#[test]
fn users_text_stays_text() {
    let catalog = r#"{model: m.smv, requirements: [{id: "<b>{{ 1 }}", text: "<script>|*x*\e[2J\n# @condition", pattern: absence, condition: a}]}"#;
    let folder = Folder::with(&[("m.smv", "MODULE main VAR a : boolean;"), ("c.yaml", catalog)]);
    let output = folder.specpat(&[
        "verify",
        "c.yaml",
        "--report",
        "html=r.html",
        "--report",
        "markdown=r.md",
        "--report",
        "json=r.json",
    ]);
    assert!(output.code == 1 && !output.stdout.contains('\x1b') && output.stdout.contains("@condition"));
    let html = folder.read("r.html");
    assert!(html.contains("&lt;script&gt;") && !html.contains("<script>") && html.contains("{{ 1 }}"));
    assert!(folder.read("r.md").contains(r"\<script\>\|\*x\* \[2J \# \@condition"));
    assert!(folder.read("r.json").contains(r#""id":"<b>{{ 1 }}""#));
}
