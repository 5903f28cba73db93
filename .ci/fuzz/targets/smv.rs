//! Any text is refused with errors that can be shown, or read and encoded.
#![no_main]

use std::time::Duration;

use specpat::input::BadInput;
use specpat_engine::model::Model;
use specpat_engine::source::Sources;
use specpat_engine::{Budget, Checker, Error, Options};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = Sources::default();
    let encode = |model: Model| {
        let formulas: Vec<_> = model.properties.iter().map(|property| property.formula.clone()).collect();
        let budget = Budget { jobs: 1, timeout: Some(Duration::from_millis(100)), ..Budget::default() };
        Checker::new(model, Options { budget, ..Options::default() })?.prepare(&formulas)
    };
    let outcome = Model::read(text, sources.add("m.smv", text)).map_err(Error::Invalid).and_then(encode);
    if let Err(Error::Invalid(errors)) = outcome {
        let message = BadInput::from(errors).render(&sources);
        assert!(message.contains("m.smv") && !message.contains("internal error"), "{message}");
    }
});
