//! Short input that stands for a great deal is decided at once, or refused with its place.

use crate::{Folder, check, verify};

const MODEL: &str = "MODULE main VAR a : boolean; n : 0..6;";

/// One line for each number below `count`, with the number for `#` and the next one for `@`.
fn numbered(count: usize, line: &str) -> String {
    let filled = |number: usize| line.replace('#', &number.to_string()).replace('@', &(number + 1).to_string());
    (0..count).map(|number| filled(number) + "\n").collect()
}

#[test]
fn a_model_that_repeats_too_much_is_refused() {
    let long = vec!["a"; 5000].join(" & ");
    let nested_index = "t[".repeat(40) + "n" + &"][n]".repeat(40);
    for rest in [
        format!("ISA m0\n{}MODULE m40 INVAR {long}", numbered(40, "MODULE m# ISA m@ ISA m@")),
        format!("VAR c : array 1..100000 of m(a); MODULE m(a) INVAR {long}"),
        format!("VAR c : array 1..100000 of m({long}); MODULE m(a) INVAR a"),
        format!("DEFINE s0 := {{1, 2}};\n{}INVARSPEC n in s40", numbered(40, "s@ := s# union s#;")),
        format!("VAR t : array 0..1 of array 0..1 of 0..1; INVARSPEC {nested_index} = 0"),
        format!("VAR t : array 0..9999 of boolean; INVARSPEC ({long} ? t : t) = t"),
        format!("PSLSPEC {} always a", numbered(8, "forall i# in {0:99} :")),
        format!("VAR w : word[60000]; DEFINE d0 := w;\n{}", numbered(5000, "d@ := !d#;")),
    ] {
        let output = check(format!("{MODEL} {rest}"), &[]);

        output.assert_refused("at most 10000000 parts");
        assert_eq!(output.stderr.matches("--> m.smv:").count(), 1, "{}", output.stderr);
    }
}

#[test]
fn arrays_have_their_limits_however_they_are_made() {
    let nested = format!("DEFINE d := {}1{};", "[".repeat(5000), "]".repeat(5000));
    check(format!("{MODEL} {nested}"), &[]).assert_refused("at most 100 dimensions");

    let long_name = format!("VAR {} : array 1..100000 of boolean;", "x".repeat(100_000));
    check(format!("{MODEL} {long_name}"), &[]).assert_refused("500000000 letters");
}

#[test]
fn a_wide_range_beside_a_symbol_is_decided() {
    let model = "MODULE main VAR y : 0..2000000000; e : {a, b}; k : {a, b, 77}; f : boolean;
        DEFINE d := e = a ? b : y; other := case f : d; e = a : 5; TRUE : a; esac;
        ASSIGN k := y = 77 ? d : a;";
    for (property, verdict) in [
        ("d != 77", "fails"),
        ("d != a", "holds"),
        ("(d = b) = (e = a)", "holds"),
        ("(d = y) = (e = b)", "holds"),
        ("(d in 5..9) = (e = b & y >= 5 & y <= 9)", "holds"),
        ("(other = d) = f", "holds"),
        ("(other = 5) = (f ? e = b & y = 5 : e = a)", "holds"),
        ("(k = 77) = (y = 77 & e = b)", "holds"),
        ("(k = d) = (y = 77)", "holds"),
        ("other != 1999999999", "fails"),
    ] {
        assert_eq!(check(format!("{model} INVARSPEC {property}"), &[]).each("verdict"), [verdict], "{property}");
    }
}

#[test]
fn a_wide_range_is_a_subset_exactly_if_no_number_is_missing() {
    for (set, meaning) in [
        ("0..2000000000", "TRUE"),
        ("1..2000000000", "FALSE"),
        ("0..1999999999", "FALSE"),
        ("(0..4) union n union (6..2000000000)", "n = 5"),
        ("(0..2) union {n, n + 1} union (5..2000000000)", "n = 3"),
        ("(a ? 0..9 : 0..8) union (10..2000000001)", "a"),
    ] {
        let model = format!("{MODEL} INVARSPEC ((0..2000000000) in ({set})) = ({meaning})");
        assert_eq!(check(model, &[]).each("verdict"), ["holds"], "{set}");
    }
}

#[test]
fn arithmetic_on_wide_constants_is_worked_out() {
    let model = format!(
        "{MODEL} DEFINE top := !0ud60000_0; one := 0ud60000_1;
        INVARSPEC top * top = one INVARSPEC top / (top - one) = one INVARSPEC top mod (top - one) = one
        INVARSPEC top >> 0ud60000_59999 = one INVARSPEC top * top = top"
    );
    assert_eq!(check(model, &[]).each("verdict"), ["holds", "holds", "holds", "holds", "fails"]);
}

#[test]
fn a_catalog_that_repeats_too_much_is_refused() {
    let family = |lists: &str, rest: &str| format!("requirements: [{{id: 'A{{i}}', for_each: {{{lists}}}, {rest}}}]");
    let many_lists = numbered(2000, "j#: 1..1000,").replace('\n', " ");
    let doubling = numbered(18, "  d@: d# & d#");
    for (catalog, message) in [
        (format!("a0: &a0 [x]\n{}", numbered(40, "a@: &a@ [*a#, *a#]")), "aliases and `<<`"),
        (format!("a0: &a0 {{{}}}\n{}", numbered(2000, " k#: v,"), numbered(2000, "a@: {<<: *a0}")), "aliases and `<<`"),
        (format!("a0: &a0 [x]\n{}", numbered(200, "a@: &a@ [*a#]")), "nested at most 100"),
        (family("i: 1..200000", &format!("ltl: G a, text: {}", "word ".repeat(200))), "100 MB of text"),
        (family(&format!("i: [{}]", "x".repeat(20_000)), &format!("text: '{}'", "{i}".repeat(20_000))), "100 MB"),
        (family(&format!("{many_lists} i: 1..2"), "ltl: G a"), "200000 entries"),
        (format!("define:\n  d0: X a\n{doubling}{}", family("i: 1..1000", "ltl: d18")), "5000000 parts"),
    ] {
        let output = verify(MODEL, &catalog);

        output.assert_refused(message);
        assert!(output.stderr.contains("--> c.yaml:"), "{}", output.stderr);
    }

    let catalog = format!("define:\n  d0: a\n{doubling}{}", family("i: 1..1000", "ltl: G d18"));
    Folder::with(&[("c.yaml", catalog)]).specpat(&["compile", "c.yaml"]).assert_refused("20000000 parts");
}

fn with_template(template: &str) -> Folder {
    Folder::with(&[
        ("t.j2", template),
        ("c.yaml", "requirements: [{id: A, ltl: G a}, {id: B, ltl: F a}]"),
        ("own.j2", &format!("{{#\nsummary: Mine.\nkeys: {{condition: condition}}\n#}}\n{template}")),
        ("own.yaml", "{patterns: own.j2, requirements: [{id: A, pattern: own, condition: a}]}"),
    ])
}

#[test]
fn a_template_that_nests_without_end_is_refused() {
    let stored = |value: &str| {
        let assignment = format!("{{% for i in range(99999) %}}{{% set ns.s = {value} %}}{{% endfor %}}");
        format!("{{% set ns = namespace(s=[]) %}}{assignment}{{{{ ns.s }}}}")
    };
    let wrapped = "[".repeat(60) + "x" + &"]".repeat(60);
    for (template, message) in [
        (stored("[ns.s]"), "nested at most 100"),
        (stored("ns.s, 1"), "nested at most 100"),
        (stored("ns"), "nested at most 100"),
        (stored("{'inner': ns.s}"), "nested at most 100"),
        (format!("{{{{ 1{} }}}}", " + 1".repeat(100_000)), "at most 20000 words"),
        (format!("{{{{ {}missing }}}}", "- ".repeat(19_000)), "error"),
        (format!("{{% macro f(x) %}}{{{{ x == [x] }}}}{{{{ f({wrapped}) }}}}{{% endmacro %}}{{{{ f(1) }}}}"), "error"),
    ] {
        let folder = with_template(&template);

        folder.specpat(&["compile", "c.yaml", "--template", "t.j2"]).assert_refused(message);
        folder.specpat(&["compile", "own.yaml"]).assert_refused(message);
    }
}

#[test]
fn a_template_can_count_and_collect_in_a_namespace() {
    let template = "{% set ns = namespace(count=0, seen=[]) %}{% for entry in results -%}
        {%- set ns.count = ns.count + 1 -%} {% set ns.seen = ns.seen + [{'id': entry.id}] %}{% endfor -%}
        {{ ns.count }} {{ ns.seen | map(attribute='id') | join }} {% raw %}{% set ns.x = 1 %}{% endraw %}";
    let compile = |template: &str| with_template(template).specpat(&["compile", "c.yaml", "--template", "t.j2"]);

    assert_eq!(compile(template).stdout, "2 AB {% set ns.x = 1 %}\n");
    compile("{% set ns = namespace() %}{% set ns.x = 1 %}{{ 1 / 'a' }}").assert_refused("t.j2:1:48");
}
