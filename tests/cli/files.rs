//! How text becomes entries: the values of families, the catalogs in a folder, and line ends.

use crate::{Folder, verify};

const NAMES: &str = "MODULE main
VAR a : array 0..1 of 0..3; w : unsigned word[4];
ASSIGN a[0] := 3; a[1] := 0; w := 0ud4_2;
DEFINE n := 2; yes := TRUE; no := FALSE; req_2 := TRUE; cell-2 := TRUE; left-light := TRUE; x2-1y := TRUE;
  m := 5; m-1 := 9; F1 := TRUE; Gno := TRUE;
";

fn family(value: &str, formula: &str) -> String {
    format!("requirements: [{{id: A, for_each: {{k: ['{value}']}}, ltl: '{formula}'}}]")
}

/// Each entry's formula, as it is read without regard to its truth.
fn compiled(catalog: &str) -> String {
    let folder = Folder::with(&[("m.smv", NAMES), ("c.yaml", catalog)]);
    let output = folder.specpat(&["compile", "c.yaml"]);
    assert_eq!(output.code, 0, "{catalog}\n{}", output.stderr);
    output.stdout
}

#[test]
fn a_family_value_means_what_it_would_on_its_own() {
    for (value, written, meant) in [
        ("2-1", "n = 4 * {k} - 2", "n = 4 * (2 - 1) - 2"),
        ("a[0]-1", "n = 2 * {k}", "n = 2 * (a[0] - 1)"),
        ("-1", "n = 1-{k}", "n = 1 - (-1)"),
        ("yes|no", "{k} & no", "(yes | no) & no"),
        ("yes|no", "G{k}", "G (yes | no)"),
        ("yes", "G{k}", "G yes"),
        ("yes", "{k}->no", "yes -> no"),
        ("yes", "no | {k}--why", "no | yes"),
        ("n", "{k}-1 = a[1]", "n - 1 = a[1]"),
        ("a[0]", "{k}-1 = n", "a[0] - 1 = n"),
        ("1+1", "n-{k} = a[1]", "n - (1 + 1) = a[1]"),
        ("2", "F [0,{k}] a[{k}-1] = 0", "F [0,2] a[2 - 1] = 0"),
        ("2", "req_{k} & cell-{k} & w = 0ud4_{k}", "req_2 & cell-2 & w = 0ud4_2"),
        ("left", "{k}-light", "left-light"),
        ("2-1", "x{k}y", "x2-1y"),
        ("1", "F{k}", "F1"),
        ("G", "{k} yes", "G yes"),
    ] {
        let by_hand = format!("model: m.smv\nrequirements: [{{id: A, ltl: '{meant}'}}]");
        assert_eq!(compiled(&format!("model: m.smv\n{}", family(value, written))), compiled(&by_hand), "{written}");
    }
}

#[test]
fn a_family_value_that_could_be_misread_is_refused() {
    for (value, written, message) in [
        ("m", "{k}-1 = 4", "could be `m - 1` or the name `m-1`"),
        ("no", "G{k}", "could be `G no` or the name `Gno`"),
        ("2-1", "n = {k}0", "expected an operator"),
        ("-1", "n = 3{k}", "expected an operator"),
        ("yes) | (no", "{k} & no", "is not an expression"),
        ("yes -- why", "{k} & no", "expected `)`"),
        ("{k} + 1", "n = {k}", "cannot use `{k}`"),
    ] {
        verify(NAMES, &family(value, written)).assert_refused(message);
    }
}

#[test]
fn without_declarations_a_value_makes_a_name_only_where_nothing_else_fits() {
    assert!(compiled(&family("2", "G cell-{k}")).contains("cell-2"));
    assert!(compiled(&family("left", "G {k}-light")).contains("left-light"));
    for written in ["G {k}-1 > 0", "G{k}"] {
        Folder::with(&[("c.yaml", family("n", written))]).specpat(&["compile", "c.yaml"]).assert_refused("could be");
    }
}

const FREE: &str = "MODULE main\nVAR req : boolean; bad : boolean;\nASSIGN bad := req;\n";
const CALM: &str = "MODULE main\nVAR req : boolean; bad : boolean;\nASSIGN bad := FALSE;\n";
const SAFE: &str = "requirements: [{id: SAFE, pattern: absence, condition: bad}]\n";
const NO_REQUESTS: &str = "assume: [{id: ENV, pattern: absence, condition: req}]\n";

/// The file and the verdict of each result.
fn judged(folder: &Folder, paths: &[&str]) -> Vec<String> {
    let output = folder.specpat(&[&["verify", "--format", "json"], paths].concat());
    let report = output.json();
    let line = |result: &serde_json::Value| {
        format!("{} {}", result["file"].as_str().unwrap().replace('\\', "/"), result["verdict"].as_str().unwrap())
    };
    report["results"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn an_included_file_is_checked_alone_if_an_includer_could_hide_its_failure() {
    let with_base = |base: &str, variant: &str| {
        let folder = Folder::with(&[("m.smv", FREE), ("s/base.yaml", base), ("s/variant.yaml", variant)]);
        judged(&folder.and("common.yaml", "model: m.smv\n"), &["s"])
    };
    let assuming = format!("Include: base.yaml\n{NO_REQUESTS}");
    let own_model = format!("model: ../m.smv\n{SAFE}");
    let included_model = format!("include: ../common.yaml\n{SAFE}");

    assert_eq!(with_base(&own_model, &assuming), ["s/base.yaml fails", "s/base.yaml holds"]);
    assert_eq!(with_base(&included_model, &assuming), ["s/base.yaml fails", "s/base.yaml holds"]);
    assert_eq!(with_base(&included_model, "include: base.yaml\n"), ["s/base.yaml fails"]);
    assert_eq!(with_base(SAFE, &format!("model: ../m.smv\n{assuming}")), ["s/base.yaml holds"]);
}

#[test]
fn a_catalog_that_is_named_twice_is_checked_once() {
    let folder = Folder::with(&[("m.smv", FREE), ("s/c.yaml", &format!("model: ../m.smv\n{SAFE}"))]);
    assert_eq!(judged(&folder, &["s", "s/../s/c.yaml", "./s"]), ["s/c.yaml fails"]);
}

#[cfg(unix)]
fn linked(folder: Folder, links: &[(&str, &str)]) -> Folder {
    for (link, target) in links {
        let link = folder.0.path().join(link);
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(folder.0.path().join(target), link).unwrap();
    }
    folder
}

#[cfg(unix)]
#[test]
fn a_linked_catalog_is_checked_once_for_each_model() {
    let folder =
        Folder::with(&[("v/1/m.smv", CALM), ("v/2/m.smv", FREE), ("c.yaml", &format!("model: m.smv\n{SAFE}"))]);
    let folder = linked(
        folder,
        &[
            ("v/1/c.yaml", "c.yaml"),
            ("v/1/same.yaml", "c.yaml"),
            ("v/2/c.yaml", "c.yaml"),
            ("v/3/c.yaml", "c.yaml"),
            ("v/3/m.smv", "v/2/m.smv"),
            ("v/latest", "v/2"),
        ],
    );
    assert_eq!(judged(&folder, &["v"]), ["v/1/c.yaml holds", "v/2/c.yaml fails"]);
    assert_eq!(judged(&folder, &["v/1/c.yaml", "v/2/c.yaml"]), ["v/1/c.yaml holds", "v/2/c.yaml fails"]);
}

#[cfg(unix)]
#[test]
fn a_model_beside_a_linked_folder_is_not_passed_over() {
    let catalog = format!("model: ../m.smv\n{SAFE}");
    let folder = Folder::with(&[("m.smv", CALM), ("v/m.smv", FREE), ("common/c.yaml", &catalog)]);
    let folder = linked(folder, &[("v/common", "common")]);

    folder.specpat(&["verify", "v"]).assert_refused("leaves a linked folder");
    folder.specpat(&["verify", "."]).assert_refused("leaves a linked folder");
}

#[cfg(unix)]
#[test]
fn two_links_to_one_included_file_are_each_followed() {
    let folder = Folder::with(&[
        ("m.smv", FREE),
        ("top.yaml", "model: m.smv\ninclude: [a/shared.yaml, b/shared.yaml]\n"),
        ("shared.yaml", "include: own.yaml\ndefine: {wrong: bad}\n"),
        ("a/own.yaml", "requirements: [{id: A, pattern: universality, when: wrong, condition: req}]\n"),
        ("b/own.yaml", SAFE),
    ]);
    let folder = linked(folder, &[("a/shared.yaml", "shared.yaml"), ("b/shared.yaml", "shared.yaml")]);
    assert_eq!(judged(&folder, &["top.yaml"]), ["a/own.yaml holds", "b/own.yaml fails"]);
    assert_eq!(judged(&folder, &["."]), ["./a/own.yaml holds", "./b/own.yaml fails"]);

    let folder = folder.and("shared.yaml", "model: m.smv\n").and("a/m.smv", FREE).and("b/m.smv", CALM);
    let folder = folder.and("top.yaml", format!("include: [a/shared.yaml, b/shared.yaml]\n{SAFE}"));
    folder.specpat(&["verify", "top.yaml"]).assert_refused("`model` differs");
}

#[test]
fn every_line_end_gives_the_same_output() {
    let files = [
        (
            "m.smv",
            "MODULE main -- a model\nVAR n : 0..2; -- a counter\nINIT n = 0\nTRANS next(n) = n + 1\nSPEC AG n < 2\n",
        ),
        ("slip.smv", "MODULE main\nVAR n : 0..2;\nINIT k = 0\n"),
        ("c.yaml", "model: m.smv\nrequirements:\n  - id: A\n    ltl: |\n      G (n < 3 -- first\n      & n < 2)\n"),
        ("folded.yaml", "model: m.smv\nrequirements:\n  - id: A\n    ltl: G n < 3 -- first\n      & G n < 2\n"),
        ("own.yaml", "model: m.smv\npatterns: own.j2\nrequirements: [{id: A, pattern: own, condition: n = 1}]\n"),
        ("own.j2", "{#\nsummary: Mine.\nkeys: {condition: condition}\n#}\n\n{{ missing }}\n"),
        ("script", "go # build\ncheck_ctlspec\nnonsense\n"),
    ];
    let outputs = |line_end: &str| {
        let folder = Folder::with(&files.map(|(name, text)| (name, text.replace('\n', line_end))));
        let outputs = [
            folder.specpat(&["verify", "c.yaml", "--jobs", "1"]),
            folder.specpat(&["verify", "folded.yaml"]),
            folder.specpat(&["verify", "own.yaml"]),
            folder.specpat(&["check", "slip.smv"]),
            folder.smv(&["-source", "script", "m.smv"], ""),
        ];
        outputs.map(|output| output.stdout + &output.stderr)
    };

    let expected = outputs("\n");
    for (output, place) in expected.iter().zip(["c.yaml:3", "folded.yaml:4", "own.j2:6", "slip.smv:3", "script:3"]) {
        assert!(output.contains(place), "{output}");
    }
    assert_eq!(outputs("\r"), expected);
    assert_eq!(outputs("\r\n"), expected);
}
