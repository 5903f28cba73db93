//! Any text is refused with errors that can be shown, or read and encoded.
#![no_main]

use std::time::Duration;

use specpat::input::BadInput;
use specpat_engine::model::Model;
use specpat_engine::source::Sources;
use specpat_engine::{Checker, Options};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = Sources::default();
    let outcome = Model::read(text, sources.add("m.smv", text)).and_then(|model| {
        let formulas: Vec<_> = model.properties.iter().map(|property| property.formula.clone()).collect();
        let options = Options { jobs: 1, timeout: Some(Duration::from_millis(100)), ..Options::default() };
        Checker::new(model, options)?.prepare(&formulas)
    });
    if let Err(errors) = outcome {
        let message = BadInput::from(errors).render(&sources);
        assert!(message.contains("m.smv") && !message.contains("internal error"), "{message}");
    }
});
