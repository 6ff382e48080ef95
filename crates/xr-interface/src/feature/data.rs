use super::Payload;
use std::any::Any;

/// A frame's values by type. Its boxes are kept when their values go, so a steady frame reuses them.
#[derive(Debug, Default)]
pub(crate) struct FrameData(Vec<Box<dyn Slot>>);

/// An `Option` of some payload.
trait Slot: Payload {
    fn clear(&mut self);
    fn copy_into(&self, data: &mut FrameData);
}

impl<T: Payload + Clone> Slot for Option<T> {
    fn clear(&mut self) {
        *self = None;
    }

    fn copy_into(&self, data: &mut FrameData) {
        if let Some(value) = self {
            data.set(value.clone());
        }
    }
}

impl FrameData {
    pub(crate) fn get<T: Payload>(&self) -> Option<&T> {
        self.0.iter().find_map(|slot| (&**slot as &dyn Any).downcast_ref::<Option<T>>())?.as_ref()
    }

    pub(crate) fn set<T: Payload + Clone>(&mut self, value: T) {
        match self.0.iter_mut().find_map(|slot| (&mut **slot as &mut dyn Any).downcast_mut()) {
            Some(slot) => *slot = Some(value),
            None => self.0.push(Box::new(Some(value))),
        }
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.0.iter_mut().for_each(|slot| slot.clear());
    }
}

impl Clone for FrameData {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, other: &Self) {
        self.clear();
        other.0.iter().for_each(|slot| slot.copy_into(self));
    }
}

#[cfg(test)]
mod tests {
    use crate::FrameState;

    #[test]
    fn a_copy_has_the_values_of_its_source_and_none_of_its_own() {
        let [mut source, mut copy] = [(); 2].map(|()| FrameState::default());
        source.set_data(1u8);
        source.set_data(2u8);
        copy.set_data(3u16);
        copy.copy_from(&source);
        assert_eq!((copy.data::<u8>(), copy.data::<u16>()), (Some(&2), None));
        source.clear_data();
        assert_eq!((source.data::<u8>(), copy.clone().data::<u8>()), (None, Some(&2)));
    }
}
