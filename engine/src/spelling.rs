//! Advice on misspelt names, by the number of letters that were added, dropped, replaced or swapped.

use std::sync::Arc;

/// The distance of two words takes the product of their lengths, and nobody types a longer one.
const MAX_LETTERS: usize = 200;

/// A [`Dictionary`] looks at this many words on each side of the typed one, in each of its orders.
const NEIGHBOURS: usize = 32;

/// The distance of two words in any letter case, if it is at most `most`.
fn distance_within(typed: &str, known: &str, most: usize) -> Option<usize> {
    if typed.len().abs_diff(known.len()) > most || typed.len() > MAX_LETTERS {
        return None;
    }

    // Each slip brings in at most one letter, which rules out most words in a fraction of the time.
    let mut supply = [0u8; 256];
    for letter in known.bytes() {
        let count = &mut supply[usize::from(letter.to_ascii_lowercase())];
        *count = count.saturating_add(1);
    }
    let mut foreign = 0;
    for letter in typed.bytes() {
        match &mut supply[usize::from(letter.to_ascii_lowercase())] {
            0 => foreign += 1,
            count => *count -= 1,
        }
    }
    if foreign > most {
        return None;
    }

    let distance = strsim::osa_distance(&typed.to_lowercase(), &known.to_lowercase());
    (distance <= most).then_some(distance)
}

/// Whether `typed` is `known` but for a slip or two. A word of under four letters must match exactly.
pub fn resembles(typed: &str, known: &str) -> bool {
    distance_within(typed, known, known.len() / 4).is_some()
}

/// "did you mean ...?" for the candidate that `typed` most likely misspells.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut most = typed.len().div_ceil(3).min(typed.len().checked_sub(1)?);
    let mut best = None;
    for candidate in candidates {
        if let Some(distance) = distance_within(typed, candidate, most)
            && best.is_none_or(|best| (distance, candidate) < best)
        {
            best = Some((distance, candidate));
            most = distance;
        }
    }
    best.map(|(_, candidate)| format!("did you mean `{candidate}`?"))
}

/// Words among which the likely meanings of a misspelt one are found in logarithmic time.
///
/// A slip leaves the start or the end of a word as it was. So the word is near the typed one when all are sorted by
/// their starts, or else when they are sorted by their ends.
pub(crate) struct Dictionary {
    by_start: Vec<Arc<str>>,
    by_end: Vec<Arc<str>>,
}

fn letters(word: &str) -> impl DoubleEndedIterator<Item = u8> {
    word.bytes().map(|letter| letter.to_ascii_lowercase())
}

fn around(words: &[Arc<str>], place: usize) -> &[Arc<str>] {
    &words[place.saturating_sub(NEIGHBOURS)..words.len().min(place + NEIGHBOURS)]
}

impl Dictionary {
    pub fn new(mut by_start: Vec<Arc<str>>) -> Dictionary {
        let mut by_end = by_start.clone();
        by_start.sort_unstable_by(|one, other| letters(one).cmp(letters(other)));
        by_end.sort_unstable_by(|one, other| letters(one).rev().cmp(letters(other).rev()));
        Dictionary { by_start, by_end }
    }

    /// The words to give to [`did_you_mean`].
    pub fn near(&self, typed: &str) -> impl Iterator<Item = &str> {
        let by_start = self.by_start.partition_point(|word| letters(word).lt(letters(typed)));
        let by_end = self.by_end.partition_point(|word| letters(word).rev().lt(letters(typed).rev()));
        around(&self.by_start, by_start).iter().chain(around(&self.by_end, by_end)).map(|word| &**word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_anywhere_in_a_word_is_found_among_thousands() {
        let dictionary = Dictionary::new((0..5000).map(|number| format!("sensor_{number}_ok").into()).collect());

        for typed in ["snesor_1234_ok", "Sensor_1234_OK", "sensor1234_ok", "sensor_1234_ko", "ensor_1234_ok"] {
            let advice = did_you_mean(typed, dictionary.near(typed));
            assert_eq!(advice.as_deref(), Some("did you mean `sensor_1234_ok`?"), "{typed}");
        }
        assert_eq!(did_you_mean("valve", dictionary.near("valve")), None);
    }
}
