//! Typed arrays out of a model's buffers.

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::{Accessor, Index, buffer::View};

use crate::document::{Document, known};
use crate::error::{Context, Result, bail, ensure};

/// Without a buffer behind it, an accessor can claim any length.
const MOST_ELEMENTS: u64 = 30_000_000;

impl Document {
    /// Elements of `N` finite numbers each. Normalised integers become fractions.
    pub(crate) fn floats<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        let is_normalized = self.get("accessor", index)?.normalized;
        let elements = self.elements(index, |kind, bytes| {
            let (number, full_scale) = component(kind, bytes);
            Some(if is_normalized { (number / full_scale).max(-1.0) } else { number } as f32)
                .filter(|number| number.is_finite())
        });
        elements.with_context(|| format!("accessor {index}"))
    }

    /// Elements of `N` indices each.
    pub(crate) fn integers<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[u32; N]>> {
        self.get("accessor", index)?;
        self.elements(index, unsigned).with_context(|| format!("accessor {index}"))
    }

    /// How many numbers each element has.
    pub(crate) fn width(&self, index: Index<Accessor>) -> Result<usize> {
        Ok(known("type", self.get("accessor", index)?.type_)?.multiplicity())
    }

    fn elements<T: Copy + Default, const N: usize>(
        &self,
        index: Index<Accessor>,
        convert: impl Fn(ComponentType, &[u8]) -> Option<T>,
    ) -> Result<Vec<[T; N]>> {
        let (accessor, width) = (self.get("accessor", index)?, self.width(index)?);
        ensure!(width == N, "its elements have {width} numbers, where {N} are needed");
        let kind = known("componentType", accessor.component_type)?.0;
        let count = accessor.count.0;
        ensure!(count > 0, "its count is 0");
        ensure!(
            count <= MOST_ELEMENTS,
            TooLarge,
            "its count is {count}, and must be 1 to {MOST_ELEMENTS}"
        );
        self.limits.decoded_bytes.spend_on::<[T; N]>(count as usize)?;

        let offset = accessor.byte_offset.unwrap_or_default().0;
        let mut elements = match accessor.buffer_view {
            Some(view) => self.decode(Run { view, offset, count, kind }, &convert)?,
            None => vec![[T::default(); N]; count as usize],
        };
        if let Some(sparse) = &accessor.sparse {
            self.overwrite(&mut elements, sparse, kind, convert).context("its sparse part")?;
        }
        Ok(elements)
    }

    fn overwrite<T: Copy + Default, const N: usize>(
        &self,
        elements: &mut [[T; N]],
        Sparse { count, indices, values, .. }: &Sparse,
        kind: ComponentType,
        convert: impl Fn(ComponentType, &[u8]) -> Option<T>,
    ) -> Result<()> {
        let (count, length) = (count.0, elements.len());
        ensure!((1..=length as u64).contains(&count), "its count must be 1 to {length}");
        let indices = Run {
            view: indices.buffer_view,
            offset: indices.byte_offset.0,
            count,
            kind: known("componentType", indices.component_type)?.0,
        };
        let values = Run { view: values.buffer_view, offset: values.byte_offset.0, count, kind };
        let values = self.decode(values, convert)?;
        for ([place], value) in self.decode(indices, unsigned)?.into_iter().zip(values) {
            let beyond = || format!("it replaces element {place} of {length}");
            *elements.get_mut(place as usize).with_context(beyond)? = value;
        }
        Ok(())
    }

    fn decode<T: Copy + Default, const N: usize>(
        &self,
        Run { view, offset, count, kind }: Run,
        convert: impl Fn(ComponentType, &[u8]) -> Option<T>,
    ) -> Result<Vec<[T; N]>> {
        let (bytes, stride) = self.view(view)?;
        let size = N * kind.size();
        let stride = stride.unwrap_or(size);
        ensure!(
            (size..=252).contains(&stride),
            "the byteStride of buffer view {view} is {stride}, and must be {size} to 252"
        );
        let end = offset.saturating_add((count - 1) * stride as u64 + size as u64);
        ensure!(
            end <= bytes.len() as u64,
            "it ends at byte {end}, but buffer view {view} has {}",
            bytes.len()
        );

        let mut elements = vec![[T::default(); N]; count as usize];
        let sources = bytes[offset as usize..].chunks(stride);
        for (place, (element, source)) in elements.iter_mut().zip(sources).enumerate() {
            for (number, bytes) in element.iter_mut().zip(source.chunks_exact(kind.size())) {
                let Some(value) = convert(kind, bytes) else {
                    let found = component(kind, bytes).0;
                    bail!("element {place} holds {found} ({kind:?}), which cannot be used there");
                };
                *number = value;
            }
        }
        Ok(elements)
    }
}

/// Where some elements lie. There is at least one.
struct Run {
    view: Index<View>,
    offset: u64,
    count: u64,
    kind: ComponentType,
}

/// A number, and what stands for 1 if it is normalised.
fn component(kind: ComponentType, bytes: &[u8]) -> (f64, f64) {
    let mut word = [0; 4];
    word[..bytes.len()].copy_from_slice(bytes);
    let bits = u32::from_le_bytes(word);
    match kind {
        ComponentType::I8 => ((bits as i8).into(), i8::MAX.into()),
        ComponentType::U8 => (bits.into(), u8::MAX.into()),
        ComponentType::I16 => ((bits as i16).into(), i16::MAX.into()),
        ComponentType::U16 => (bits.into(), u16::MAX.into()),
        ComponentType::U32 => (bits.into(), u32::MAX.into()),
        ComponentType::F32 => (f32::from_bits(bits).into(), 1.0),
    }
}

fn unsigned(kind: ComponentType, bytes: &[u8]) -> Option<u32> {
    let is_unsigned = matches!(kind, ComponentType::U8 | ComponentType::U16 | ComponentType::U32);
    is_unsigned.then(|| component(kind, bytes).0 as u32)
}
