//! No output destroys a file, and none leaves an earlier pass in place.

use crate::{Folder, Output};

const MODEL: &str = "MODULE main\nVAR n : 0..6;\nASSIGN init(n) := 0; next(n) := (n + 1) mod 7;\nINVARSPEC n < 7\n";
const GOOD: &str = "model: m.smv\nrequirements: [{id: A, pattern: recurrence, condition: n = 2}]\n";
const BAD: &str = "model: m.smv\nrequirements: [{id: A, pattern: absence, condition: nosuch}]\n";
const FORMATS: [&str; 8] = ["text", "json", "junit", "sarif", "markdown", "html", "github", "vcd"];

fn folder() -> Folder {
    Folder::with(&[("m.smv", MODEL), ("good.yaml", GOOD), ("bad.yaml", BAD)])
}

#[cfg(unix)]
fn shell(folder: &Folder, script: &str) -> Output {
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_specpat")).parent().unwrap();
    folder.tool("sh", &["-c", &format!("PATH='{}':$PATH; {script}", programs.display())])
}

#[cfg(unix)]
#[test]
fn no_output_replaces_an_input_under_any_name() {
    let folder = folder()
        .and("model", MODEL)
        .and("part", "{define: {two: n = 2}}\n")
        .and("top", "model: model\ninclude: part\npatterns: own\nrequirements: [{id: A, ltl: G F two}]\n")
        .and("order", "n\n")
        .and("script", "go\nshow_vars -o out\n");
    assert_eq!(shell(&folder, "specpat patterns absence > own; specpat verify top --report json=result").code, 0);

    for (input, command) in [
        ("model", "specpat verify top --report json=out"),
        ("part", "specpat verify top --report html=out"),
        ("own", "specpat analyze top --report text=out"),
        ("top", "specpat diff good.yaml top --report json=out"),
        ("model", "specpat check model --report json=out"),
        ("model", "specpat aiger model --output out"),
        ("result", "specpat merge result --report json=out"),
        ("model", "specpat-smv -o out model"),
        ("order", "specpat-smv -i order -o out model"),
        ("script", "specpat-smv -source script model"),
        ("script", "specpat-smv -int model < script"),
    ] {
        let before = folder.read(input);
        for link in ["ln", "ln -s"] {
            let output = shell(&folder, &format!("rm -f out; {link} {input} out; {command}"));

            assert!(output.stderr.contains("no output may replace it"), "{link}, {command}: {}", output.stderr);
            assert_eq!([folder.read(input), folder.read("out")], [&*before, &*before], "{link}, {command}");
        }
    }
}

#[test]
fn an_error_spares_the_inputs_that_it_has_kept_the_run_from_reading() {
    let folder = folder().and("model", MODEL).and("broken.yaml", "model: model\nrequirements: [\n");

    assert_eq!(folder.specpat(&["verify", "broken.yaml", "--report", "json=model"]).code, 2);
    assert_eq!(folder.read("model"), MODEL);
}

#[cfg(unix)]
#[test]
fn two_reports_cannot_share_a_file() {
    for (setup, second) in [(":", "./out"), ("ln -s out link", "link"), ("touch out; ln out link", "link")] {
        let script = format!("{setup}; specpat verify good.yaml --report json=out --report junit={second}");
        shell(&folder(), &script).assert_refused("two reports");
    }
    shell(&folder(), "specpat verify good.yaml --report json=out > out").assert_refused("own output");
    assert_eq!(shell(&folder(), "specpat verify good.yaml --report json=/dev/null --report html=/dev/null").code, 0);
}

#[cfg(unix)]
#[test]
fn a_report_to_a_stream_is_added_to_it() {
    for (name, redirection) in [("/dev/stdout", ">>"), ("/dev/stderr", "2>>"), ("/dev/fd/3", "3>>")] {
        let folder = folder().and("log", "earlier\n");
        shell(&folder, &format!("specpat verify good.yaml --report markdown={name} {redirection} log"));

        assert!(folder.read("log").starts_with("earlier\n# Passed"), "{name}: {}", folder.read("log"));
    }
}

#[test]
fn bad_input_takes_the_place_of_a_pass_in_every_format() {
    let reports = FORMATS.map(|format| format!("--report={format}=r.{format}"));
    for (arguments, error) in [
        (&["bad.yaml"][..], "is not declared"),
        (&["missing.yaml"], "cannot read"),
        (&["good.yaml", "--id", "B"], "no requirement has"),
        (&["good.yaml", "--timout", "3"], "unexpected argument"),
        (&["good.yaml", "--report", "json=missing/r.json"], "cannot write"),
    ] {
        let folder = folder();
        let reports = reports.each_ref().map(String::as_str);
        let verify = |arguments: &[&str]| folder.specpat(&[&["verify"], arguments, &reports].concat());
        assert_eq!(verify(&["good.yaml"]).code, 0);

        verify(arguments).assert_refused(error);

        for format in FORMATS {
            let report = folder.read(&format!("r.{format}"));
            assert!(report.contains(error) && !report.contains("Passed:"), "{format}: {report}");
        }
        assert!(folder.read("r.junit").contains("<error type=\"bad_input\""));
        assert!(folder.read("r.sarif").contains("\"executionSuccessful\":false"));
        assert_eq!(folder.specpat(&["merge", "r.json"]).code, 1);
    }
}

#[test]
fn bad_input_is_annotated_and_fails_a_merge_of_shards() {
    let folder = folder();
    folder.specpat(&["verify", "good.yaml", "--shard", "1/2", "--report", "json=1.json"]);

    let refused = folder.specpat(&["verify", "bad.yaml", "--shard=2/2", "--report=json=2.json", "--format=github"]);
    let merged = folder.specpat(&["merge", "1.json", "2.json", "--format=github"]);

    for (output, code) in [(refused, 2), (merged, 1)] {
        assert_eq!(output.code, code);
        assert!(output.stdout.starts_with("::error file=bad.yaml,line=2,"), "{}", output.stdout);
    }
}
