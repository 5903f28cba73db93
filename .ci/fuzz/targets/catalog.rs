//! Any bytes are refused with errors that can be shown, or read as a catalog that can be exported.
#![no_main]

use std::sync::LazyLock;

use specpat::Workspace;
use specpat::export::{Dialect, Target, export};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Without a slash, a catalog can name no file outside its own folder.
    if bytes.windows(2).any(|pair| pair[0] == b'/' && pair[1] != b' ') || bytes.contains(&b'\\') {
        return;
    }
    let (path, mut workspace) = (FOLDER.path().join("c.yaml"), Workspace::default());
    std::fs::write(&path, bytes).unwrap();
    let dialects =
        [Dialect::Nusmv, Dialect::Spot, Dialect::Spin, Dialect::Prism, Dialect::Uppaal, Dialect::Pat, Dialect::Sva];
    let target = Target { dialect: dialects[bytes.len() % dialects.len()], ..Target::default() };
    let outcome = workspace.open(&path, None).and_then(|catalog| export(&catalog, &target, &workspace.sources));
    assert!(!outcome.map_or_else(|bad| bad.render(&workspace.sources), |exported| exported.text()).is_empty());
});
