//! An animation of a model's nodes, played in a loop.

use glam::{Vec3, Vec4};
use gltf::json::animation::{self, Interpolation, Property};

use crate::document::{Document, known};
use crate::error::{Context, Result, ensure};
use crate::nodes::{Local, unit_rotation};

pub(crate) struct Animation {
    pub(crate) name: String,
    channels: Vec<Channel>,
    pub(crate) duration: f32,
}

impl Animation {
    pub(crate) fn read(document: &Document, index: usize) -> Result<Self> {
        let source = &document.root.animations[index];
        let mut channels = Vec::new();
        for (number, channel) in source.channels.iter().enumerate() {
            let channel = Channel::read(document, channel, &source.samplers);
            channels
                .extend(channel.with_context(|| format!("animation {index}, channel {number}"))?);
        }
        let ends = channels.iter().filter_map(|channel| channel.times.last().copied());
        let name = source.name.clone().unwrap_or_default();
        Ok(Self { name, duration: ends.fold(0.0, f32::max), channels })
    }

    pub(crate) fn apply(&self, time: f32, locals: &mut [Local]) {
        let time = if self.duration > 0.0 { time.rem_euclid(self.duration) } else { 0.0 };
        for channel in &self.channels {
            let (local, value) = (&mut locals[channel.node], channel.sample(time));
            match channel.property {
                Property::Translation => local.translation = value.truncate(),
                Property::Rotation => local.rotation = unit_rotation(value),
                Property::Scale => local.scale = value.truncate(),
                Property::MorphTargetWeights => {}
            }
        }
    }
}

struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    /// In order, and never empty.
    times: Vec<f32>,
    /// One for each time. A spline has three: the tangent in, the value and the tangent out.
    values: Vec<Vec4>,
}

impl Channel {
    /// `None` for the weights of morph targets.
    fn read(
        document: &Document,
        source: &animation::Channel,
        samplers: &[animation::Sampler],
    ) -> Result<Option<Self>> {
        document.get("node", source.target.node)?;
        let sampler = samplers.get(source.sampler.value());
        let sampler =
            sampler.with_context(|| format!("sampler {} does not exist", source.sampler))?;
        let property = known("path", source.target.path)?;
        let values: Vec<_> = match property {
            Property::MorphTargetWeights => return Ok(None),
            Property::Rotation => {
                document.floats::<4>(sampler.output)?.into_iter().map(Vec4::from).collect()
            }
            Property::Translation | Property::Scale => {
                let vectors = document.floats::<3>(sampler.output)?;
                vectors.into_iter().map(|vector| Vec3::from(vector).extend(0.0)).collect()
            }
        };
        let times = document.floats::<1>(sampler.input)?.into_flattened();
        ensure!(times.is_sorted(), "its times go backwards");
        let interpolation = known("interpolation", sampler.interpolation)?;
        let needed = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        ensure!(values.len() == needed, "its times need {needed} values, not {}", values.len());
        Ok(Some(Self { node: source.target.node.value(), property, interpolation, times, values }))
    }

    fn sample(&self, time: f32) -> Vec4 {
        let passed = self.times.partition_point(|&key| key <= time);
        let (before, after) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let span = self.times[after] - self.times[before];
        let t = if span > 0.0 { (time - self.times[before]) / span } else { 0.0 };
        let values = &self.values;
        match self.interpolation {
            Interpolation::Step => values[before],
            Interpolation::Linear if self.property == Property::Rotation => {
                unit_rotation(values[before]).slerp(unit_rotation(values[after]), t).into()
            }
            Interpolation::Linear => values[before].lerp(values[after], t),
            Interpolation::CubicSpline => {
                let (start, leaving) = (values[3 * before + 1], values[3 * before + 2]);
                let (arriving, end) = (values[3 * after], values[3 * after + 1]);
                let tangents = (leaving * (1.0 - t) - arriving * t) * (span * t * (1.0 - t));
                start.lerp(end, t * t * (3.0 - 2.0 * t)) + tangents
            }
        }
    }
}
