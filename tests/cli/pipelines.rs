//! Selection, shards, signals and files.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::limits::ENDLESS;
use crate::{Folder, Output, result_of, root, specpat};

#[test]
fn a_selection_must_match() {
    let select =
        |flags: &[&str]| specpat(&[&["verify", "catalog/junction-repaired.yaml", "--format", "json"], flags].concat());
    assert_eq!(select(&["--id", "LIVE-*", "--id", "FAIR-1"]).each("id"), ["LIVE-1", "LIVE-2", "FAIR-1"]);
    assert_eq!(select(&["--tag", "safety"]).each("id"), ["SAFE-1", "SAFE-2"]);
    select(&["--id", "FAIR-1", "--tag", "safty"]).assert_refused("did you mean `safety`");
}

fn verify_the_examples(folder: &Folder, flags: &[&str]) -> Output {
    let catalogs = root().join("catalog");
    folder.specpat(&[&["verify", catalogs.to_str().unwrap(), "--jobs", "1"], flags].concat())
}

/// A folder with the results of three shards, and that of the whole run in `all.json`.
fn with_shards() -> Folder {
    let folder = Folder::with::<&str>(&[]);
    for shard in 1..=3 {
        verify_the_examples(&folder, &["--shard", &format!("{shard}/3"), "--report", &format!("json={shard}.json")]);
    }
    verify_the_examples(&folder, &["--report", "json=all.json"]);
    folder
}

#[test]
fn shards_merge_to_the_whole_run() {
    let folder = with_shards();
    let whole = folder.specpat(&["merge", "all.json", "--format", "json"]);

    let merged = folder.specpat(&["merge", "3.json", "1.json", "2.json", "--format", "json"]);

    assert_eq!(merged.code, 1);
    assert_eq!(merged.each("id"), whole.each("id"));
    assert_eq!(merged.each("verdict"), whole.each("verdict"));
    assert_eq!(merged.json()["problems"], whole.json()["problems"]);
}

#[test]
fn a_saved_result_renders_as_the_run_did() {
    let folder = Folder::with::<&str>(&[]);

    for format in ["json", "text", "html", "vcd"] {
        let direct = verify_the_examples(&folder, &["--format", format, "--report", "json=all.json"]);
        assert_eq!(folder.specpat(&["merge", "all.json", "--format", format]).stdout, direct.stdout, "{format}");
    }
}

#[test]
fn results_that_do_not_fit_together_are_refused() {
    let folder = with_shards();
    verify_the_examples(&folder, &["--shard", "3/3", "--id", "*-1", "--report", "json=other.json"]);
    let whole = folder.read("all.json");
    let folder = folder.and("cut.json", &whole[..500]);
    let folder = folder.and("later.json", whole.replace("\"version\":1", "\"version\":2"));

    for (files, message) in [
        (&["1.json", "3.json"][..], "shard 2/3 is missing"),
        (&["1.json", "2.json"], "shard 3/3 is missing"),
        (&["1.json", "2.json", "2.json", "3.json"], "given twice"),
        (&["1.json", "2.json", "other.json"], "not from the same"),
        (&["1.json", "2.json", "3.json", "all.json"], "not from the same"),
        (&["cut.json"], "not a result"),
        (&["later.json"], "version 2"),
    ] {
        folder.specpat(&[&["merge"], files].concat()).assert_refused(message);
    }
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_the_rest_unknown_and_writes_the_reports() {
    for signal in ["-INT", "-TERM"] {
        let first = "{model: easy.smv, requirements: [{id: A, ltl: G a}]}";
        let second = "{model: m.smv, requirements: [{id: B, ctl: AG EF w = 0ud64_77}]}";
        let folder = Folder::with(&[
            ("easy.smv", "MODULE main VAR a : boolean; ASSIGN a := TRUE;"),
            ("m.smv", ENDLESS),
            ("a.yaml", first),
            ("b.yaml", second),
        ]);
        let mut child = Command::new(env!("CARGO_BIN_EXE_specpat"))
            .current_dir(&folder.0)
            .args(["verify", ".", "--stats", "--quiet", "--report", "json=r.json"])
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();

        // The statistics say that the first catalog is done.
        child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        folder.tool("sh", &["-c", &format!("kill {signal} {}", child.id())]);

        assert_eq!(child.wait().unwrap().code(), Some(3));
        let report: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
        assert_eq!(report["passed"], false);
        assert_eq!(result_of(&report, "A")["verdict"], "holds");
        assert_eq!(result_of(&report, "B")["verdict"], "unknown");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_is_a_clean_error_and_spares_the_earlier_report() {
    let folder = Folder::with(&[("r.html", "earlier"), ("c.yaml", "kept")]);
    let verify = format!("'{}' verify --quiet '{}'", env!("CARGO_BIN_EXE_specpat"), root().join("catalog").display());
    for script in [
        format!("trap '' XFSZ; ulimit -f 1; {verify} --report html=r.html"),
        format!("{verify} > /dev/full"),
        format!("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; rm pipe; {verify} >&4"),
        format!("{verify} --report html=missing/r.html"),
        format!("{verify} --report json=c.yaml"),
    ] {
        let output = folder.tool("sh", &["-c", &script]);

        assert_eq!(output.code, 2, "{script}: {}", output.stderr);
        assert!(output.stderr.starts_with("error: "), "{script}: {}", output.stderr);
        assert_eq!(output.stderr.lines().count(), 1, "{script}: {}", output.stderr);
        assert_eq!([folder.read("r.html"), folder.read("c.yaml")], ["earlier", "kept"]);
        assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 2);
    }
}
