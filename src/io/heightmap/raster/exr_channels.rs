//! Chooses which of an EXR's channels to read. A choice is a list of their indices, in a picture's order.

use crate::support::error::{Result, error};

const HEIGHT_NAMES: &[&str] =
    &["height", "heights", "heightmap", "heightfield", "elevation", "altitude", "displacement"];
const WEIGHT_NAMES: &[&str] = &["mask", "weight", "weights"];

pub(super) struct ChannelNames(pub Vec<String>);

impl ChannelNames {
    /// The channel, or the layer of channels, that the caller named.
    pub fn asked_for(&self, wanted: &str) -> Result<Vec<usize>> {
        let exact = self.0.iter().position(|name| name == wanted).map(|index| vec![index]);
        exact.or_else(|| self.called(&[wanted])).ok_or_else(|| {
            error!(
                InvalidArgument,
                "no one channel is called {wanted:?}: its channels are {}",
                self.0.join(", ")
            )
        })
    }

    /// Those whose name says that they hold heights, or else weights.
    pub fn by_name(&self, for_heights: bool) -> Option<Vec<usize>> {
        self.called(if for_heights { HEIGHT_NAMES } else { WEIGHT_NAMES })
    }

    /// The only channel, or Y or RGB with any alpha.
    pub fn as_picture(&self) -> Option<Vec<usize>> {
        self.picture_among(&Vec::from_iter(0..self.0.len()))
    }

    pub fn list(&self, chosen: &[usize]) -> String {
        chosen.iter().map(|&index| self.0[index].as_str()).collect::<Vec<_>>().join(", ")
    }

    fn called(&self, words: &[&str]) -> Option<Vec<usize>> {
        let is_word = |part: &str| words.iter().any(|word| word.eq_ignore_ascii_case(part));
        let is_called = |&index: &usize| is_word(&self.0[index]) || self.0[index].split('.').any(is_word);
        self.picture_among(&Vec::from_iter((0..self.0.len()).filter(is_called)))
    }

    fn picture_among(&self, indices: &[usize]) -> Option<Vec<usize>> {
        // A renderer puts its layer's name first, as in `View.Combined.R`.
        let find = |wanted: &str| {
            let in_a_layer =
                || indices.iter().find(|&&index| self.0[index].rsplit('.').next() == Some(wanted));
            indices.iter().find(|&&index| self.0[index] == wanted).or_else(in_a_layer).copied()
        };
        let colours = match (find("R"), find("G"), find("B"), find("Y")) {
            _ if indices.len() == 1 => return Some(indices.to_vec()),
            (Some(red), Some(green), Some(blue), _) => vec![red, green, blue],
            (Some(grey), None, None, _) | (None, None, None, Some(grey)) if find("RY").is_none() => {
                vec![grey]
            }
            _ => return None,
        };
        Some(colours.into_iter().chain(find("A")).collect())
    }
}
