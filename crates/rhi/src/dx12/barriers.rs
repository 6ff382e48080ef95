//! Resource states. The debug layer is often absent, and a wrong barrier often works, so debug
//! builds check each barrier and each use of an image against a ledger of their own.

use super::{
    commands::Command,
    convert,
    recorder::Recorder,
    resource::{Buffer, Image, Level, Origin},
};
use crate::{Validation, backend::State};
use std::{ops::Range, sync::Arc};
use windows::Win32::Graphics::Direct3D12::*;

type States = D3D12_RESOURCE_STATES;

/// Every way in which a draw, a dispatch or a copy reads a buffer.
const READ: States = D3D12_RESOURCE_STATE_GENERIC_READ;

/// A buffer starts each command list in `COMMON`, from which its first use promotes it for free.
#[derive(Default)]
pub(super) struct BufferState {
    list: u64,
    state: States,
    /// It has only been promoted, so it may go on gathering read states.
    promoted: bool,
}

pub(super) struct Barriers {
    pending: Vec<Command>,
    /// The number of the command list being recorded.
    list: u64,
    /// In debug builds, the borrowed images that this list has moved.
    borrowed: Vec<Arc<Image>>,
    validation: Validation,
}

impl Barriers {
    pub(super) fn new(validation: Validation) -> Self {
        Self { pending: Vec::new(), list: 0, borrowed: Vec::new(), validation }
    }

    pub(super) fn begin_list(&mut self) {
        self.list += 1;
        self.pending.clear();
    }

    pub(super) fn end_list(&mut self) {
        while let Some(image) = self.borrowed.pop() {
            self.check(&image, 0..image.info.mips, image.first_state, "its owner");
        }
    }

    /// Moves a whole image as the front end says.
    pub(super) fn transition(
        &mut self,
        recorder: &mut Recorder,
        image: &Arc<Image>,
        from: State,
        to: State,
    ) {
        if from == State::Undefined
            && image.origin == Origin::PlacedTarget
            && let Some(list) = recorder.directly()
        {
            // SAFETY: The list is recording, and the image is in the target state it was made in.
            unsafe { list.DiscardResource(&image.raw, None) };
        }
        let [from, to] = [from, to].map(|state| convert::state(state).unwrap_or(image.first_state));
        self.image(image, 0..image.info.mips, from, to);
    }

    pub(super) fn image(
        &mut self,
        image: &Arc<Image>,
        mips: Range<u32>,
        before: States,
        after: States,
    ) {
        if cfg!(debug_assertions) {
            self.check(image, mips.clone(), before, "a barrier");
            image.ledger.lock()[mips.start as usize..mips.end as usize].fill(after);
            if image.origin == Origin::Borrowed && image.first_state != D3D12_RESOURCE_STATE_PRESENT
            {
                self.borrowed.push(image.clone());
            }
        }
        if before == after {
            return;
        }
        if mips.len() == image.info.mips as usize {
            return self.push(&image.raw, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, before, after);
        }
        for layer in 0..image.info.layers {
            for mip in mips.clone() {
                self.push(&image.raw, image.subresource(layer, mip), before, after);
            }
        }
    }

    /// Makes a buffer ready for the next command.
    #[inline]
    pub(super) fn buffer(&mut self, buffer: &Buffer, needed: States) {
        let Some(state) = &buffer.state else { return };
        let BufferState { list, state, promoted } = &mut *state.lock();
        if *list != self.list {
            (*list, *state, *promoted) = (self.list, needed, true);
        } else if *promoted && READ.contains(*state | needed) {
            *state |= needed;
        } else if !state.contains(needed) {
            let after = if READ.contains(needed) { READ } else { needed };
            self.push(&buffer.raw, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, *state, after);
            (*state, *promoted) = (after, false);
        }
    }

    /// Orders the shader writes before this point with those after it.
    pub(super) fn shader_writes(&mut self) {
        self.pending.push(Command::ShaderWrites);
    }

    fn push(&mut self, resource: &ID3D12Resource, subresource: u32, before: States, after: States) {
        self.pending.push(Command::Transition(resource.into(), subresource, [before, after]));
    }

    #[inline]
    pub(super) fn flush(&mut self, recorder: &mut Recorder) {
        if !self.pending.is_empty() {
            self.pending.drain(..).chain([Command::Barriers]).for_each(|it| recorder.push(it));
        }
    }

    /// In debug builds, reports an image that is not in the state that `user` needs.
    #[inline]
    pub(super) fn check(&self, image: &Image, mips: Range<u32>, needed: States, user: &str) {
        if !cfg!(debug_assertions) {
            return;
        }
        let (name, ledger) = (&image.info.name, image.ledger.lock());
        for mip in mips.filter(|&mip| ledger[mip as usize] != needed) {
            let (state, needed) = (ledger[mip as usize].0, needed.0);
            let message = format!(
                "level {mip} of `{name}` is in resource state {state:#x}, and {user} needs {needed:#x}"
            );
            self.validation.report(log::Level::Error, &message);
        }
    }

    pub(super) fn check_level(&self, level: &Level, needed: States, user: &str) {
        self.check(&level.image, level.range.mips.clone(), needed, user);
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use crate::{backend::State, *};

    #[test]
    fn the_ledger_reports_a_missing_barrier_and_a_wrong_one() {
        let (device, mut encoder) =
            open(&DeviceDescriptor::new("ledger", GraphicsApi::D3D12), None).unwrap();
        let usage = ImageUsage::COLOR_TARGET | ImageUsage::COPY_SRC;
        let texture = device
            .create_texture(&TextureDescriptor::new("eye", Format::Rgba8Unorm, [1, 1], usage))
            .unwrap();
        let read =
            |encoder: &mut Encoder| drop(encoder.read_texture(Region::new(&texture)).unwrap());
        let pass =
            RenderPassDescriptor::new("pass").color(Attachment::new(&texture, Load::Discard));
        read(&mut encoder);
        assert_eq!(device.validation().count(), 0);

        texture.0.image.set_state(State::ColorTarget);
        encoder.render_pass(&pass).unwrap();
        read(&mut encoder);
        let wrong =
            |user| format!("level 0 of `eye` is in resource state 0x800, and {user} needs 0x4");
        assert_eq!(device.validation().messages(), ["a pass", "a barrier"].map(wrong));
    }
}
