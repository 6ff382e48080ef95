//! An animation of a model's nodes, played in a loop.

use glam::{Vec3, Vec4};
use gltf::json::animation::{self, Interpolation, Property};

use crate::document::{Document, known};
use crate::error::{Context, Result, ensure};
use crate::nodes::{Nodes, unit_rotation};

pub(crate) struct Animation {
    pub(crate) name: String,
    channels: Vec<Channel>,
    pub(crate) duration: f32,
}

impl Animation {
    pub(crate) fn read(document: &Document, nodes: &Nodes, index: usize) -> Result<Self> {
        let source = &document.root.animations[index];
        let mut channels = Vec::new();
        for (number, channel) in source.channels.iter().enumerate() {
            let channel = Channel::read(document, nodes, channel, &source.samplers);
            channels.push(channel.with_context(|| format!("animation {index}, channel {number}"))?);
        }
        let ends = channels.iter().filter_map(|channel| channel.times.last().copied());
        let name = source.name.clone().unwrap_or_default();
        Ok(Self { name, duration: ends.fold(0.0, f32::max), channels })
    }

    pub(crate) fn apply(&self, time: f32, nodes: &mut Nodes) {
        let time = if self.duration > 0.0 { time.rem_euclid(self.duration) } else { 0.0 };
        for channel in &self.channels {
            let (local, value) =
                (&mut nodes.locals[channel.node], |lane| channel.sample(time, lane));
            match channel.property {
                Property::Translation => local.translation = value(0).truncate(),
                Property::Rotation => local.rotation = unit_rotation(value(0)),
                Property::Scale => local.scale = value(0).truncate(),
                Property::MorphTargetWeights => {
                    let weights = &mut nodes.weights[nodes.weights_of[channel.node].clone()];
                    (0..).zip(weights).for_each(|(lane, weight)| *weight = value(lane).x);
                }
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
    /// How many things it moves: one, or each of a node's morph targets.
    lanes: usize,
    /// One for each time and lane. A spline has three: the tangent in, the value and the tangent out.
    values: Vec<Vec4>,
}

impl Channel {
    fn read(
        document: &Document,
        nodes: &Nodes,
        source: &animation::Channel,
        samplers: &[animation::Sampler],
    ) -> Result<Self> {
        document.get("node", source.target.node)?;
        let sampler = samplers.get(source.sampler.value());
        let sampler =
            sampler.with_context(|| format!("sampler {} does not exist", source.sampler))?;
        let property = known("path", source.target.path)?;
        let (node, mut lanes) = (source.target.node.value(), 1);
        let values: Vec<_> = match property {
            Property::MorphTargetWeights => {
                lanes = nodes.weights_of[node].len();
                let weights = document.floats::<1>(sampler.output)?.into_flattened();
                document.limits.decoded_bytes.spend_on::<Vec4>(weights.len())?;
                weights.into_iter().map(Vec4::splat).collect()
            }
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
        let needed =
            times.len() * lanes * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        ensure!(values.len() == needed, "its times need {needed} values, not {}", values.len());
        Ok(Self { node, property, interpolation, times, lanes, values })
    }

    fn sample(&self, time: f32, lane: usize) -> Vec4 {
        let passed = self.times.partition_point(|&key| key <= time);
        let (before, after) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let span = self.times[after] - self.times[before];
        let t = if span > 0.0 { (time - self.times[before]) / span } else { 0.0 };
        let value = |place: usize| self.values[place * self.lanes + lane];
        match self.interpolation {
            Interpolation::Step => value(before),
            Interpolation::Linear if self.property == Property::Rotation => {
                unit_rotation(value(before)).slerp(unit_rotation(value(after)), t).into()
            }
            Interpolation::Linear => value(before).lerp(value(after), t),
            Interpolation::CubicSpline => {
                let (start, leaving) = (value(3 * before + 1), value(3 * before + 2));
                let (arriving, end) = (value(3 * after), value(3 * after + 1));
                let tangents = (leaving * (1.0 - t) - arriving * t) * (span * t * (1.0 - t));
                start.lerp(end, t * t * (3.0 - 2.0 * t)) + tangents
            }
        }
    }
}
