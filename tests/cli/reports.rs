//! What a report says, in each format.

use std::time::Duration;

use serde_json::{Value, json};
use specpat::render::{self, Format};
use specpat::report::{self, Finding, Report, Run, Subject, Verdict, Verified};
use specpat_engine::model::{self, Domain, SignatureBuilder, Trace, Variable};
use specpat_engine::syntax::ast::Role;

use crate::{Folder, Output, specpat, tools, verify};

#[test]
fn the_showcase_explains_itself_in_every_format() {
    for format in ["text", "markdown", "html", "junit", "sarif", "github"] {
        let output = specpat(&["verify", "catalog/junction.yaml", "--format", format, "--jobs", "1"]);
        assert_eq!(output.code, 1);
        assert!(
            ["junction.smv:31", "did not come", "repeats forever", "never put to the test"]
                .iter()
                .all(|text| output.stdout.contains(text)),
            "{}",
            output.stdout
        );
        insta::assert_snapshot!(format, output.stdout);
    }
}

const COUNTER: &str =
    "MODULE main VAR n : 0..11; other : boolean; ASSIGN init(n) := 0; next(n) := n < 11 ? n + 1 : 10; other := n = 4;";

#[test]
fn a_failure_is_told_in_the_terms_of_its_pattern() {
    for (entry, reason, length) in [
        (
            "response, trigger: n = 5, response: n = 10, scope: {between: n = 3, and: n = 9}",
            "The scope opened at step 3; `n = 5` at step 5 was not answered by `n = 10` before `n = 9` closed the scope at step 9.",
            10,
        ),
        (
            "response, trigger: n > 1, response: n = 6, within: 3",
            "`n > 1` at step 2 was not answered by `n = 6` by step 5.",
            6,
        ),
        (
            "response, trigger: n = 7, response: n = 6",
            "`n = 7` at step 7 was not answered by `n = 6`, however long the run goes on.",
            12,
        ),
        ("absence, condition: n = 4, scope: {while: n > 1}", "The scope opened at step 2; `n = 4` held at step 4.", 5),
        ("precedence, cause: n = 7, effect: n = 3", "`n = 3` came at step 3, with no `n = 7` before it.", 4),
        (
            "universality, when: n = 1, condition: n < 3, for: 4",
            "`n = 1` held at step 1, but `n < 3` was false at step 3.",
            4,
        ),
        (
            "bounded_existence, condition: n = 10, at_most: 2",
            "`n = 10` came on at step 14, once more than the 2 times allowed.",
            15,
        ),
        ("recurrence, condition: n < 6", "`n < 6` never held again from step 6 on.", 12),
        (
            "duration, condition: n in 2..5, at_most: 3",
            "`n in 2..5` held from step 2 to step 5, which is more than 3 steps.",
            6,
        ),
    ] {
        let output = verify(COUNTER, &format!("requirements: [{{id: A, pattern: {entry}}}]"));
        let trace = output.each("trace").remove(0);
        assert_eq!((output.each("reason"), trace["steps"].as_array().unwrap().len()), (vec![json!(reason)], length));
        assert_eq!(trace["loop"].is_null(), trace["marks"].to_string().contains("violation"), "{trace}");
    }
}

#[test]
fn the_run_is_a_shortest_one_on_a_small_model() {
    let model = "MODULE main VAR t : 0..9; ask : boolean; done : boolean; reset : boolean; ASSIGN init(t) := 0; next(t) := (t + 1) mod 10;";
    for (entry, length) in [
        ("response, trigger: ask, response: done, scope: {between: t = 9, and: reset}", 11),
        ("response, trigger: ask, response: done, within: 6, scope: {after: t = 2, until: reset}", 4),
        ("bounded_existence, condition: ask, at_most: 2, scope: {after: t = 1}", 6),
        ("precedence_chain, cause: done, effect: [ask, reset], scope: {while: t > 3}", 6),
    ] {
        let trace = verify(model, &format!("requirements: [{{id: A, pattern: {entry}}}]")).each("trace").remove(0);
        assert_eq!((trace["steps"].as_array().unwrap().len(), &trace["loop"]), (length, &Value::Null), "{entry}");
    }
}

#[test]
fn a_vacuous_entry_names_what_never_happens() {
    for (entry, missing) in [
        ("absence, condition: other, scope: {after: n > 11}", "`n > 11` never holds, so its scope never opens"),
        (
            "absence, condition: other, scope: {between: n = 1, and: n > 11}",
            "`n > 11` never holds, so its scope never closes",
        ),
        ("response_chain, trigger: [n = 1, n > 11], response: other", "`n > 11` never holds"),
        ("response, trigger: n = 1, response: other, scope: {after: n = 2}", "no run has `n = 1` within its scope"),
        (
            "universality, when: n = 1, condition: other -> n = 0",
            "the left side of its implication, `other`, never holds where it is asked",
        ),
    ] {
        assert_eq!(
            verify(COUNTER, &format!("requirements: [{{id: A, expect: vacuous, pattern: {entry}}}]")).each("reason"),
            [format!("It is never put to the test: {missing}.")]
        );
    }
}

#[test]
fn a_requirement_that_only_restates_an_invar_says_so() {
    let model = "MODULE main VAR a : boolean; b : boolean; ASSIGN b := a; INVAR a";
    let catalog = "requirements: [{id: A, ltl: F a}, {id: B, ltl: F (a & b)}]";
    let remarks = verify(model, catalog).each("remarks");
    assert_eq!((&remarks[0][0]["because"][0]["text"], &remarks[1]), (&json!("a"), &Value::Null));
}

#[test]
fn a_trace_shows_the_signals_that_matter_unless_all_are_asked_for() {
    let folder = Folder::with(&[
        ("m.smv", COUNTER),
        ("c.yaml", "{model: m.smv, requirements: [{id: A, pattern: absence, condition: n = 5}]}"),
    ]);
    assert!(!folder.specpat(&["verify", "c.yaml"]).stdout.contains("other"));
    assert!(folder.specpat(&["verify", "c.yaml", "--all-variables"]).stdout.contains("other"));
    let waves = folder.specpat(&["verify", "c.yaml", "--format", "vcd"]).stdout;
    assert!(waves.contains("$scope module A $end\n$var integer 64 v0 n $end\n$var wire 1 v1 other $end\n$var wire 1 v2 (violation) $end"), "{waves}");
    assert!(waves.contains("#4\nb100 v0\n1v1\n#5\nb101 v0\n0v1\n1v2\n#6\n"), "{waves}");
}

/// Shows a result of `verify` that has these fields too.
fn shown(fields: Value, format: &str) -> String {
    let mut result = json!({"id": "A", "verdict": "fails", "expected": "holds", "file": "c.yaml", "line": 2});
    result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let report = json!({"version": 1, "problems": [], "results": [result]});

    let output = Folder::with(&[("r.json", report.to_string())]).specpat(&["merge", "r.json", "--format", format]);
    assert_eq!(output.code, 1, "{}", output.stderr);
    output.stdout
}

#[test]
fn a_symbol_called_true_is_not_drawn_as_a_level() {
    let symbols = shown(json!({"trace": {"steps": [{"mode": "TRUE"}, {"mode": "off"}]}}), "html");
    assert!(symbols.contains(">TRUE</text>"), "{symbols}");

    let booleans = shown(json!({"trace": {"steps": [{"mode": true}, {"mode": false}]}}), "html");
    assert!(booleans.contains("<svg") && !booleans.contains(">TRUE</text>"), "{booleans}");
}

#[test]
fn a_signal_called_changes_has_a_timing_diagram() {
    let folder = Folder::with(&[("m.smv", "MODULE main VAR changes : boolean; INVARSPEC !changes")]);
    let page = folder.specpat(&["check", "m.smv", "--format", "html"]).stdout;
    assert!(page.contains(">changes</text>") && !page.contains("<table>"), "{page}");
}

#[test]
fn an_annotation_keeps_a_line_that_starts_like_a_place() {
    let annotations = shown(json!({"reason": "at most one may be on"}), "github");
    assert!(
        annotations.starts_with("::error file=c.yaml,line=2,title=A%3A fails::at most one may be on\n"),
        "{annotations}"
    );
}

#[test]
fn the_page_keeps_a_reason_that_starts_like_a_fact() {
    for reason in ["Source: it is dry", "It demands: too much"] {
        let page = shown(json!({"source": "clause 7", "reason": reason}), "html");
        assert!(page.contains(&format!("<p>{reason}</p>")), "{page}");
        assert_eq!(page.matches("clause 7").count(), 1);
    }
}

#[test]
fn an_unknown_mark_is_kept_whole_and_is_no_violation() {
    let fields = json!({"trace": {"steps": [{"a": true}], "marks": [{"step": 0, "label": "late, but no violation"}]}});
    assert!(shown(fields.clone(), "json").contains(r#""marks":[{"step":0,"label":"late, but no violation"}]"#));

    let page = shown(fields, "html");
    assert!(page.contains(">late, but no violation</text>"), "{page}");
    assert!(page.contains(r#"<rect class="marked""#) && !page.contains(r#"<rect class="violation""#), "{page}");
}

/// The files on which [`COMMANDS`] give nearly every kind of result.
fn inputs_for_every_command() -> Folder {
    let model = "MODULE main IVAR go : boolean; VAR a : boolean; b : boolean; c : boolean; w : word[2];
        ASSIGN init(a) := FALSE; init(b) := FALSE; next(a) := go;
        INVARSPEC !a  LTLSPEC G (b | !b)  SPEC EF a  COMPUTE MIN[!a, a]  COMPUTE MAX[!a, a]";
    let old = "
        model: m.smv
        assume: [{id: E, ltl: G F a}]
        requirements:
          - {id: A, pattern: absence, condition: b, source: clause 7, text: Never b, tags: [safety]}
          - {id: B, pattern: response, trigger: b, response: c}
          - {id: C, pattern: response, trigger: b, response: a, expect: vacuous}
          - {id: D, ltl: F a}
          - {id: F, ctl: AG EF a}
          - {id: G, ltl: F G c, ctl: AF AG c}";
    let new = "
        model: m.smv
        assume: [{id: E, ltl: G a}]
        requirements:
          - {id: A, pattern: absence, condition: b & c}
          - {id: B, pattern: response, trigger: c, response: b}
          - {id: D, ltl: F a}
          - {id: F, ctl: AG EF b}
          - {id: H, ltl: F !a}";
    Folder::with(&[("m.smv", model), ("old.yaml", old), ("new.yaml", new)])
}

const COMMANDS: [&[&str]; 7] = [
    &["verify", "old.yaml"],
    &["check", "m.smv", "--reachable"],
    &["analyze", "old.yaml"],
    &["analyze", "old.yaml", "--deny-redundant"],
    &["analyze", "new.yaml"],
    &["diff", "old.yaml", "new.yaml", "--allow", "stronger"],
    &["crosscheck", "old.yaml"],
];

#[test]
fn merge_gives_back_the_result_of_any_command() {
    let folder = inputs_for_every_command();
    for command in COMMANDS {
        let first = folder.specpat(&[command, &["--report", "json=first.json", "--report", "vcd=first.vcd"]].concat());
        let again =
            folder.specpat(&["merge", "first.json", "--report", "json=again.json", "--report", "vcd=again.vcd"]);

        assert_eq!((again.code, again.stdout), (first.code, first.stdout), "{command:?}: {}", again.stderr);
        assert_eq!(folder.read("again.json"), folder.read("first.json"), "{command:?}");
        assert_eq!(folder.read("again.vcd"), folder.read("first.vcd"), "{command:?}");
    }
}

#[test]
fn merge_joins_the_results_of_different_commands() {
    let folder = inputs_for_every_command();
    let mut files = Vec::new();
    let mut results = Vec::new();
    for (number, command) in COMMANDS.into_iter().enumerate() {
        let file = format!("{number}.json");
        let output = folder.specpat(&[command, &["--format", "json", "--report", &format!("json={file}")]].concat());
        results.extend(output.json()["results"].as_array().unwrap().clone());
        files.push(file);
    }

    let mut arguments = vec!["merge", "--format", "json"];
    arguments.extend(files.iter().map(String::as_str));
    let merged = folder.specpat(&arguments).json();
    assert_eq!(merged["results"], Value::from(results));
    assert!(merged.get("consistent").is_none() && merged.get("reachable_states").is_none());
}

fn merge_one(result: &Value) -> Output {
    let report = json!({"version": 1, "passed": true, "problems": [], "results": [result]});
    Folder::with(&[("r.json", report.to_string())]).specpat(&["merge", "r.json", "--format", "json"])
}

#[test]
fn an_unknown_result_of_any_command_stays_undecided() {
    for result in [
        json!({"id": "A", "verdict": "unknown", "reason": "Undecided."}),
        json!({"id": "A", "verdict": "unknown", "expected": "fails"}),
        json!({"id": "A", "verdict": "unknown", "kind": "compute"}),
        json!({"id": "A", "verdict": "unknown", "kind": "assumption"}),
    ] {
        let output = merge_one(&result);
        assert_eq!((output.code, &output.json()["results"][0]), (3, &result));
    }
}

#[test]
fn merge_refuses_a_result_that_no_command_gives() {
    for result in [
        json!({"id": "A"}),
        json!({"id": "A", "value": 3}),
        json!({"id": "A", "verdict": "holds", "expected": "stronger"}),
        json!({"id": "A", "verdict": "weaker", "expected": "stronger"}),
        json!({"id": "A", "verdict": "fails", "value": 3, "kind": "compute"}),
        json!({"id": "A", "verdict": "equivalent", "kind": "ltl"}),
    ] {
        let output = merge_one(&result);
        assert!(output.code == 2 && output.stderr.contains("no command gives"), "{result}: {}", output.stderr);
    }
}

#[test]
fn a_trace_that_is_read_keeps_all_that_it_says() {
    let trace = json!({
        "steps": [{"n": -1, "mode": "off", "w": "0ud2_1"}, {"n": 7, "mode": 2, "w": "0ud2_3"}],
        "inputs": [{"go": true}, {"go": false}],
        "loop": 1,
        "drifting": ["not shown", "n"],
        "conditions": [{"1 / n > 0": "?"}, {"1 / n > 0": false}],
        "focus": ["n"],
        "caption": "Look:",
    });
    let written = shown(json!({"trace": trace}), "json");
    assert!(written.contains(&trace.to_string()), "{written}");
}

#[test]
fn merge_refuses_a_trace_that_is_no_run() {
    let steps = json!([{"a": true}, {"a": false}]);
    for (trace, message) in [
        (json!({"steps": [{"a": true}, {"b": true}]}), "the same variables"),
        (json!({"steps": [{"a": true}, {"a": 1}]}), "a boolean at only some steps"),
        (json!({"steps": steps, "loop": 2}), "start at one of its steps"),
        (json!({"steps": steps, "inputs": [{"a": true}]}), "names a variable twice"),
        (json!({"steps": steps, "inputs": [{"go": true}], "loop": 0}), "inputs for each of its moves"),
        (json!({"steps": steps, "conditions": [{"c": true}]}), "conditions for each of its steps"),
        (json!({"steps": steps, "conditions": [{"c": true}, {"c": 1}]}), "must be true, false or"),
        (json!({"steps": steps, "times": [0]}), "one time for each step"),
        (json!({"steps": steps, "times": [5, 4]}), "in order"),
    ] {
        let output = merge_one(&json!({"id": "A", "verdict": "fails", "trace": trace}));
        assert!(output.code == 2 && output.stderr.contains(message), "{trace}: {}", output.stderr);
    }
}

/// A run of four steps, in which a lamp is on at the second and the third.
fn lamp_trace() -> Trace {
    let mut names = SignatureBuilder::default();
    names.variable(Variable::new("lamp", Domain::Boolean, Role::State));
    let steps = [false, true, true, false].map(|is_on| vec![model::Value::Bool(is_on)]);

    Trace::new(names.build().unwrap(), steps.to_vec(), None)
}

fn timed_lamp_trace() -> Trace {
    lamp_trace().with_times([0, 250, 1500, 10_000].map(Duration::from_millis).to_vec())
}

/// A report with a failure for each trace.
fn failures(traces: &[Trace]) -> Report<Verified> {
    let mut report = Report::default();
    for trace in traces {
        let mut result = Verified::new(Subject { id: "A".to_string(), ..Subject::default() }, Verdict::Holds);
        result.verdict = Some(Verdict::Fails);
        result.trace = Some(Run::new(trace));
        report.results.push(result);
    }
    report
}

fn written<R: Finding>(report: &Report<R>, format: Format) -> String {
    let mut bytes = Vec::new();
    render::write(report, format, false, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn json_has_times_only_if_the_trace_has_and_merge_reads_them_back() {
    assert!(!written(&failures(&[lamp_trace()]), Format::Json).contains("times"));

    let json = written(&failures(&[timed_lamp_trace()]), Format::Json);
    assert!(json.contains(r#""times":[0,250000000,1500000000,10000000000],"loop":null"#), "{json}");

    let folder = Folder::with(&[("r.json", &json)]);
    let merged = report::merge(&[folder.0.path().join("r.json")]).ok().unwrap();
    let report::Merged::Verify(Verified { trace: Some(run), .. }) = &merged.results[0] else { panic!("{merged:?}") };
    assert_eq!(*run.trace(), timed_lamp_trace());
    assert_eq!(written(&merged, Format::Json), json);
}

#[test]
fn tables_show_the_times() {
    let report = failures(&[timed_lamp_trace()]);

    let text = written(&report, Format::Text);
    let table = "
      step  time (s)  lamp
      0     0         FALSE
      1-2   0.25-1.5  TRUE
      3     10        FALSE
";
    assert!(text.contains(table), "{text}");
    assert!(written(&report, Format::Markdown).contains("| 1-2 | 0.25-1.5 | TRUE |"));
    assert!(written(&report, Format::Html).contains(">0.25-1.5</text>"));
}

#[test]
fn waves_change_at_their_times_and_otherwise_each_second() {
    let waves = written(&failures(&[timed_lamp_trace(), lamp_trace()]), Format::Vcd);
    let (declarations, changes) = waves.split_once("$enddefinitions $end\n").unwrap();

    assert!(declarations.contains("$timescale 1 ms $end"), "{declarations}");
    assert_eq!(
        changes.lines().collect::<Vec<_>>().join(" "),
        "#0 0v0 0v1 #250 1v0 #1000 1v1 #1500 #2000 #3000 0v1 #4000 xv1 #10000 0v0 #18500 xv0"
    );
}

#[test]
fn steps_at_the_same_time_share_a_timestamp() {
    let trace = lamp_trace().with_times([7, 7, 9, 9].map(Duration::from_micros).to_vec());
    let waves = written(&failures(&[trace]), Format::Vcd);

    assert!(waves.contains("$timescale 1 us $end"), "{waves}");
    assert!(waves.ends_with("#0\n#7\n0v0\n1v0\n#9\n0v0\n#10\nxv0\n"), "{waves}");
}

fn hostile_reports() -> Folder {
    let catalog = r#"{model: m.smv, requirements: [{id: "<b>{{ 1 }}]]>,%\n::stop-commands::x $end", tags: ["</script><i>", x, x],
        text: "<script>|*x*\e[2J\n# @condition `<u>` `", pattern: absence, condition: a}, {id: B, ltl: G F a | F G !a, expect: vacuous}]}"#;
    let folder = Folder::with(&[("m.smv", "MODULE main VAR a : boolean;"), ("a, b#.yaml", catalog)]);
    let reports = ["html", "markdown", "json", "junit", "sarif", "github", "vcd", "text"]
        .map(|format| format!("--report={format}=r.{format}"));
    assert_eq!(
        folder.specpat(&[&["verify", "./a, b#.yaml"][..], &reports.each_ref().map(String::as_str)].concat()).code,
        1
    );
    folder
}

#[test]
fn users_text_stays_text() {
    let folder = hostile_reports();
    let [html, text, github] = ["r.html", "r.text", "r.github"].map(|name| folder.read(name));
    assert!(!text.contains('\x1b') && text.contains("@condition") && text.lines().all(|line| !line.starts_with("::")));
    assert!(
        html.contains("&lt;script&gt;")
            && html.matches("<script>").count() == 1
            && !html.contains("<i>")
            && html.contains("{{ 1 }}")
    );
    assert!(folder.read("r.markdown").contains(r"\<script\>\|\*x\* \[2J \# \@condition \`\<u\>\` \`"));
    assert!(folder.read("r.json").contains(r#""id":"<b>{{ 1 }}]]>"#));
    assert!(
        github.starts_with("::error file=a%2C b#.yaml,line=1,title=<b>{{ 1 }}]]>%2C%25 %3A%3Astop")
            && github.lines().count() == 2,
        "{github}"
    );
    assert!(folder.read("r.sarif").contains(r#""uri":"a%2C%20b%23.yaml""#));
    assert!(folder.read("r.vcd").lines().all(|line| line.matches(" $end").count() <= 1));
}

#[test]
fn junit_and_sarif_meet_their_schemas() {
    let Some((junit, sarif)) = tools::schema("junit.xsd").zip(tools::schema("sarif.json")) else { return };
    let script =
        "import json, jsonschema, sys; jsonschema.validate(json.load(open(sys.argv[1])), json.load(open(sys.argv[2])))";
    let showcase = |format| specpat(&["verify", "catalog", "--format", format]).stdout;
    let folder = hostile_reports().and("all.junit", showcase("junit")).and("all.sarif", showcase("sarif"));
    for name in ["r", "all"] {
        let xml = folder.tool("xmllint", &["--noout", "--schema", &junit, &format!("{name}.junit")]);
        let data = folder.tool("python3", &["-c", script, &format!("{name}.sarif"), &sarif]);
        assert_eq!([xml.code, data.code], [0, 0], "{}{}", xml.stderr, data.stderr);
    }
}

/// Uses the filters and opens an entry as a reader would, and writes down what is then visible.
const DRIVER: &str = r#"<script>
  const visible = () => [...document.querySelectorAll("details")].filter(row => row.checkVisibility());
  const choose = (id, value) => {
    const field = document.getElementById(id);
    field.value = value;
    field.dispatchEvent(new Event("input", {bubbles: true}));
    return visible().length;
  };
  const counts = [visible().length, choose("verdict", "fails"), choose("tag", "n3"), choose("text", "r3-17")];
  const picture = visible()[0].querySelector("svg");
  const before = picture.checkVisibility();
  visible()[0].querySelector("summary").click();
  const facts = [counts, before, picture.checkVisibility(), picture.querySelectorAll("rect.violation").length, performance.getEntriesByType("resource").length];
  document.body.textContent = "seen " + JSON.stringify(facts);
</script>"#;

#[test]
fn the_page_filters_in_a_browser() {
    let Some(browser) = tools::find(&["chromium", "chromium-browser", "google-chrome"]) else { return };
    let catalog = "{model: m.smv, requirements: [{id: 'R{n}-{m}', for_each: {n: 0..19, m: 0..99}, tags: 'n{n}', pattern: absence, condition: 'n > {n}'}]}";
    let folder = Folder::with(&[("m.smv", COUNTER), ("c.yaml", catalog)]);
    let page = folder.specpat(&["verify", "c.yaml", "--format", "html"]).stdout;
    let folder = folder.and("page.html", page.replace("</body>", &format!("{DRIVER}</body>")));
    let address = format!("file://{}/page.html", folder.0.path().display());
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
                 --disable-sync --user-data-dir=profile --dump-dom";
    let is_root = folder.tool("id", &["-u"]).stdout.trim() == "0";
    let arguments =
        Vec::from_iter(flags.split_whitespace().chain(is_root.then_some("--no-sandbox")).chain([address.as_str()]));
    let seen = folder.tool(browser, &arguments).stdout;
    assert!(seen.contains("seen [[2000,1100,100,1],false,true,1,0]"), "{}", &seen[seen.len().saturating_sub(300)..]);
}
