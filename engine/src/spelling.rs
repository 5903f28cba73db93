//! Advice on misspelt names.

/// "did you mean ...?" for the candidate that `typed` most likely misspells, by Damerau-Levenshtein distance.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let lower = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= typed.len().div_ceil(3) && distance < typed.len())
        .min()
        .map(|(_, candidate)| format!("did you mean `{candidate}`?"))
}
