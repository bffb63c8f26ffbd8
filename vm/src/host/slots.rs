//! Things that a script knows by number.

use super::HostError;

/// Numbers that are free are used again, the newest first.
pub(super) struct Slots<T> {
    items: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Slots<T> {
    /// Gives `items` the numbers from 0.
    pub fn new(items: impl IntoIterator<Item = T>) -> Self {
        Self {
            items: items.into_iter().map(Some).collect(),
            free: Vec::new(),
        }
    }

    pub fn add(&mut self, item: T) -> u32 {
        let number = self.free.pop().unwrap_or_else(|| {
            self.items.push(None);
            self.items.len() as u32 - 1
        });
        self.items[number as usize] = Some(item);
        number
    }

    pub fn remove(&mut self, number: u32) -> Result<T, HostError> {
        let item = self.items.get_mut(number as usize).and_then(Option::take);
        item.inspect(|_| self.free.push(number))
            .ok_or(HostError::BAD_FILE)
    }

    #[inline]
    pub fn get(&mut self, number: u32) -> Result<&mut T, HostError> {
        let item = self.items.get_mut(number as usize).and_then(Option::as_mut);
        item.ok_or(HostError::BAD_FILE)
    }

    /// Those with the numbers 0, 1 and 2.
    #[inline]
    pub fn first_three(&mut self) -> Result<[&mut T; 3], HostError> {
        match &mut self.items[..] {
            [Some(first), Some(second), Some(third), ..] => Ok([first, second, third]),
            _ => Err(HostError::BAD_FILE),
        }
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().flatten()
    }
}
