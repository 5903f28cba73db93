//! A formula that can be read is printed as text that reads the same.
#![no_main]

use specpat_engine::source::FileId;
use specpat_engine::syntax::{Origin, parse_condition};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let read = |text: &str| parse_condition(text, Origin::At(FileId::default(), 0));
    match read(text) {
        Ok(formula) => {
            let printed = formula.to_string();
            assert_eq!(read(&printed).map(|again| again.to_string()), Ok(printed));
        }
        Err(error) => assert!(text.get(error.span.range()).is_some()),
    }
});
