//! `verify .` among the files of other tools.

use crate::Folder;

const MODEL: &str = "MODULE main\nVAR a : boolean;\nASSIGN next(a) := !a;\n";
const GOOD: &str = "model: m.smv\nrequirements: [{id: A, pattern: recurrence, condition: a}]\n";

fn repository() -> Folder {
    Folder::with(&[("m.smv", MODEL), ("good.yaml", GOOD)])
}

#[test]
fn the_yaml_of_other_tools_is_skipped_with_a_note() {
    for text in [
        "",
        "services:\n  db: {image: postgres}\n",
        "site_name: Notes\nmarkdown_extensions:\n  - emoji: !!python/name:material.emoji\n",
        "kind: Service\n---\nkind: Pod\n",
        "{{- if .Values.on }}\nname: {{ include \"chart.name\" . }}\n{{- end }}\n",
        "{% set v = 1 %}\npackage: {name: x}\nrequirements:\n  run:\n    - python\n",
        "class: Workflow\nrequirements:\n  - class: Docker\ninputs:\n  - id: reads\n",
        "model: resnet50\nepochs: 3\n",
        "include: package:lints/recommended.yaml\n",
        "include:\n  - other.yml\n",
        "rules:\n  - id: no-eval\n    pattern: eval(...)\n",
        "- name: play\n  hosts: all\n",
        "jobs:\n  matrix:\n    model: m.smv\n",
        "data:\n  c.yaml: |\n    model: m.smv\n    requirements: [{id: A, pattern: absence, condition: a}]\n",
    ] {
        let output = repository().and("x.yml", text).and("other.yml", "services: {}\n").specpat(&["verify", "."]);

        assert_eq!(output.code, 0, "{text}\n{}", output.stderr);
        assert!(output.stdout.contains("Skipped as no catalog") && output.stdout.contains("x.yml"), "{text}");
    }
}

#[test]
fn a_catalog_with_a_slip_is_refused_and_not_skipped() {
    for text in [
        "model: m.smv\nrequirments: [{id: A, pattern: absence, condition: a}]\n",
        "modle: m.smv\n",
        "modle: m\nreqs:\n  - id: A\n    patern: absense\n    condition: a\n",
        "model: m.smv\nrequirements: [{id: A, pattern: absence, condition: a\n",
        "model:m.smv\nrequirements\n\t- id: A\n",
        "```yaml\nModel: \"m.smv\" # ours\n```\n",
        "- {id: A, ltl: G a}\n",
        "{\"model\": \"m.smv\", \"rules\": []}\n",
        "title: Pump\nrequirements:\n  - id: A\n    pattern: mine\n",
        "requirements:\n",
        "include: godo.yaml\n",
        "title: Variant\ninclude: [good.yaml]\n",
        "inclde:\n- good.yaml\n",
        "kind: Pod\n---\nmodel: m.smv\n",
        "m\0o\0d\0e\0l\0:\0 \0m\0.\0s\0m\0v\0",
    ] {
        repository().and("x.yml", text).specpat(&["verify", "."]).assert_refused("x.yml");
    }
}

#[test]
fn a_folder_that_git_ignores_is_checked_only_if_it_is_named() {
    let folder = repository()
        .and(".gitignore", "/build\nout*/\n!outlet/\n*.made.yaml\n")
        .and("build/c.yaml", GOOD)
        .and("sub/output/c.yaml", GOOD)
        .and(".cache/c.yaml", GOOD)
        .and("c.made.yaml", GOOD)
        .and("outlet/c.yaml", GOOD.replace("m.smv", "../m.smv"));

    let output = folder.specpat(&["verify", "."]);

    assert!(output.stdout.contains("Passed: 3 holds"), "{}{}", output.stdout, output.stderr);
    assert!(output.stdout.replace('\\', "/").contains("ignored by git: `./build`, `./sub/output`."));
    folder.specpat(&["verify", "build"]).assert_refused("cannot read");
}

#[cfg(unix)]
#[test]
fn links_stop_nothing_unless_a_catalog_is_missing() {
    let mut folder = repository();
    for level in 0..=30 {
        folder = folder.and(&format!("d{level}/file"), "");
    }
    let link = |target: &str, name: &str| std::os::unix::fs::symlink(target, folder.0.path().join(name)).unwrap();
    link("nowhere", "result");
    link("nowhere", ".#good.yaml");
    link("itself", "itself");
    link(".", "here");
    for level in 0..30 {
        for name in ["left", "right"] {
            link(&format!("../d{}", level + 1), &format!("d{level}/{name}"));
        }
    }
    let output = folder.specpat(&["verify", "."]);
    assert_eq!(output.code, 0, "{}", output.stderr);

    link("nowhere", "gone.yaml");
    folder.specpat(&["verify", "."]).assert_refused("gone.yaml");
}
