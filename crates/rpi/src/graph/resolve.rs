//! Looks up every name in a pipeline file, and refuses what does not fit its pass's type.

use super::{
    BEGIN, END, Image, Node, OUTPUT, Plan, Resource,
    file::{ImageEntry, Name, PassEntry, Pipeline},
};
use crate::{
    Error, PassRegistry, PassType, Result, Scope,
    pass::{InputKind, OptionKind, Work},
};
use xr_interface::Format;

const MAX_SIDE: u32 = 16384;
const FORMATS: [(&str, Option<Format>); 8] = [
    ("output", None),
    ("rgba8_srgb", Some(Format::Rgba8Srgb)),
    ("rgba8", Some(Format::Rgba8Unorm)),
    ("rgb10a2", Some(Format::Rgb10A2Unorm)),
    ("rg11b10f", Some(Format::Rg11B10Float)),
    ("rgba16f", Some(Format::Rgba16Float)),
    ("depth16", Some(Format::Depth16Unorm)),
    ("depth32", Some(Format::Depth32Float)),
];

pub(super) fn resolve(pipeline: &Pipeline, registry: &PassRegistry) -> Result<Plan> {
    let mut resolver = Resolver { pipeline, images: Vec::new() };
    let kinds = resolver.entries().map(|entry| {
        let names = || registry.iter().map(|kind| kind.name);
        let kind = registry.iter().find(|kind| kind.name == entry.kind.get_ref());
        kind.ok_or_else(|| resolver.unknown("pass type", &entry.kind, names()))
    });
    let kinds = kinds.collect::<Result<Vec<_>>>()?;

    let (begin, end) = (resolver.only(BEGIN)?, resolver.only(END)?);
    let Some(output) = &begin.color else {
        let message = format!("{BEGIN} must name the swapchain image, as in `color = \"eye\"`");
        return Err(resolver.at(&begin.kind, message));
    };
    let name = output.get_ref().clone();
    resolver.images.push(Image { name, format: None, size: None, multisampled: false });
    for (name, entry) in &pipeline.document.images {
        resolver.add_image(name, entry)?;
    }

    let mut passes: Vec<Node> = Vec::new();
    for (entry, kind) in resolver.entries().zip(kinds) {
        let name = entry.name();
        if name.get_ref().trim().is_empty() {
            return Err(resolver.at(name, "`name` is empty; give one or leave it out".into()));
        }
        if passes.iter().any(|pass| &pass.name == name.get_ref()) {
            let message = format!("two passes are called `{name}`; give each its own `name`");
            return Err(resolver.at(name, message));
        }
        passes.push(resolver.node(entry, kind)?);
    }
    let submitted_depth = end.depth.as_ref().map(|name| resolver.image(name)).transpose()?;
    let plan = Plan { images: Vec::new(), passes, stages: Vec::new(), submitted_depth };
    for (entry, node) in resolver.entries().zip(&plan.passes) {
        resolver.check_links(entry, node, &plan)?;
    }
    Ok(Plan { images: resolver.images, ..plan })
}

struct Resolver<'a> {
    pipeline: &'a Pipeline,
    images: Vec<Image>,
}

impl<'a> Resolver<'a> {
    fn entries(&self) -> impl Iterator<Item = &'a PassEntry> + use<'a> {
        self.pipeline.document.passes.iter().map(|entry| entry.get_ref())
    }

    fn at(&self, name: &Name, message: String) -> Error {
        self.pipeline.mistake(name.span().start, message)
    }

    fn unknown<'b>(&self, what: &str, name: &Name, known: impl Iterator<Item = &'b str>) -> Error {
        let known: Vec<_> = known.collect();
        let likeness = |candidate: &str| {
            strsim::jaro_winkler(&candidate.to_lowercase(), &name.get_ref().to_lowercase())
        };
        let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let cure = match nearest {
            None => "there are none".into(),
            Some(nearest) if likeness(nearest) > 0.88 => format!("did you mean `{nearest}`?"),
            Some(_) => format!("the choices are {}", known.join(", ")),
        };
        self.at(name, format!("unknown {what} `{name}`; {cure}"))
    }

    /// The one pass of a type that every pipeline has.
    fn only(&self, kind: &str) -> Result<&'a PassEntry> {
        let mut found = self.entries().filter(|entry| entry.kind.get_ref() == kind);
        match (found.next(), found.next()) {
            (Some(entry), None) => Ok(entry),
            (_, Some(second)) => {
                Err(self.at(&second.kind, format!("a second {kind}; one serves every view")))
            }
            _ => Err(self.pipeline.mistake(0, format!("the pipeline needs a pass of type {kind}"))),
        }
    }

    fn add_image(&mut self, name: &Name, entry: &ImageEntry) -> Result<()> {
        let Some(&(_, format)) = FORMATS.iter().find(|(text, _)| text == entry.format.get_ref())
        else {
            return Err(self.unknown("format", &entry.format, FORMATS.iter().map(|pair| pair.0)));
        };
        let size = entry.size.as_deref().and_then(|size| <[u32; 2]>::try_from(size).ok());
        let size = size.filter(|size| size.iter().all(|side| (1..=MAX_SIDE).contains(side)));
        let multisampled = entry.multisampled;
        let image = Image { name: name.get_ref().clone(), format, size, multisampled };
        let fault = if image.name == self.images[OUTPUT].name {
            format!("is the swapchain image, which {BEGIN} provides; take it out of [images]")
        } else if size.is_none() && entry.size.is_some() {
            format!("needs a `size` of [width, height], each from 1 to {MAX_SIDE}")
        } else if size.is_some() && format.is_none() {
            "has a `size`, so it needs a format other than `output`".into()
        } else if multisampled && (size.is_some() || !image.is_depth()) {
            "cannot be `multisampled`; put that on the depth image of the views".into()
        } else {
            self.images.push(image);
            return Ok(());
        };
        Err(self.at(name, format!("image `{name}` {fault}")))
    }

    fn image(&self, name: &Name) -> Result<usize> {
        let names = || self.images.iter().map(|image| image.name.as_str());
        names()
            .position(|known| known == name.get_ref())
            .ok_or_else(|| self.unknown("image", name, names()))
    }

    fn attachment(&self, name: &Name, is_depth: bool, kind: &PassType) -> Result<usize> {
        let index = self.image(name)?;
        let image = &self.images[index];
        let fault = match (kind.scope, image.size) {
            _ if is_depth && !image.is_depth() => "a depth format",
            _ if !is_depth && image.is_depth() => "a colour format",
            (Scope::Frame, None) => "a `size`, since the pass runs once a frame",
            (Scope::View, Some(_)) => "no `size`, since the pass runs for each view",
            _ if kind.work == Work::Boundary && !is_depth && index != OUTPUT => {
                "the name that BeginXRViewPass gives the swapchain image"
            }
            _ => return Ok(index),
        };
        Err(self.at(name, format!("`{name}` does not suit {}: it must have {fault}", kind.name)))
    }

    fn node(&self, entry: &PassEntry, kind: &PassType) -> Result<Node> {
        // For each key: `Some(true)` if the type needs it, and `Some(false)` if it refuses it.
        let [color, depth, output] = match kind.work {
            Work::Boundary => [Some(true), (kind.name == BEGIN).then_some(false), Some(false)],
            Work::Color => [Some(true), None, Some(false)],
            Work::ColorAndDepth => [Some(true), Some(true), Some(false)],
            Work::Depth => [Some(false), Some(true), Some(false)],
            Work::Compute => [Some(false), Some(false), None],
        };
        for (key, rule, given) in [
            ("color", color, &entry.color),
            ("depth", depth, &entry.depth),
            ("output", output, &entry.output),
        ] {
            match (rule, given) {
                (Some(true), None) => {
                    let message = format!("{} needs `{key}`, an image to draw to", kind.name);
                    return Err(self.at(&entry.kind, message));
                }
                (Some(false), Some(name)) => {
                    return Err(self.at(name, format!("{} takes no `{key}`", kind.name)));
                }
                _ => {}
            }
        }
        let attach = |name: &Option<Name>, is_depth| {
            name.as_ref().map(|name| self.attachment(name, is_depth, kind)).transpose()
        };
        let (color, depth) = (attach(&entry.color, false)?, attach(&entry.depth, true)?);
        if let (Some(color), Some(depth)) = (color, depth)
            && self.images[color].size != self.images[depth].size
        {
            return Err(self.at(&entry.kind, "`color` and `depth` must have one `size`".into()));
        }
        let draws = kind.work != Work::Boundary;
        Ok(Node {
            name: entry.name().get_ref().clone(),
            offset: entry.name().span().start,
            kind: kind.clone(),
            color: color.filter(|_| draws),
            depth: depth.filter(|_| draws),
            output: entry.output.as_ref().map(|name| name.get_ref().clone()),
            inputs: self.inputs(entry, kind)?,
            after: entry.after.iter().map(|name| name.get_ref().clone()).collect(),
            foveated: entry.foveated,
            options: self.options(entry, kind)?,
        })
    }

    fn inputs(&self, entry: &PassEntry, kind: &PassType) -> Result<Vec<(&'static str, Resource)>> {
        let slots = || kind.inputs.iter().map(|input| input.name);
        if let Some(key) = entry.inputs.keys().find(|key| !slots().any(|s| s == key.get_ref())) {
            return Err(self.unknown(&format!("{} input", kind.name), key, slots()));
        }
        let mut inputs = Vec::new();
        for input in &kind.inputs {
            let Some(name) = entry.inputs.get(input.name) else {
                if input.optional {
                    continue;
                }
                let message = format!("{} needs `inputs.{}`", kind.name, input.name);
                return Err(self.at(&entry.kind, message));
            };
            if input.kind == InputKind::Buffer {
                inputs.push((input.name, Resource::Buffer(name.get_ref().clone())));
                continue;
            }
            let index = self.image(name)?;
            let image = &self.images[index];
            let (wanted, fits) = match (input.kind, image.is_depth(), image.size.is_some()) {
                (InputKind::ViewColor, depth, sized) => ("colour with no `size`", !depth && !sized),
                (InputKind::ViewDepth, depth, sized) => ("depth with no `size`", depth && !sized),
                (InputKind::FrameColor, depth, sized) => ("colour with a `size`", !depth && sized),
                (_, depth, sized) => ("depth with a `size`", depth && sized),
            };
            if !fits {
                let message = format!("input `{}` takes {wanted}, and `{name}` is not", input.name);
                return Err(self.at(name, message));
            }
            inputs.push((input.name, Resource::Image(index)));
        }
        Ok(inputs)
    }

    fn options(&self, entry: &PassEntry, kind: &PassType) -> Result<Vec<(&'static str, f64)>> {
        let mut values: Vec<_> =
            kind.options.iter().map(|option| (option.name, option.default)).collect();
        for (key, value) in &entry.options {
            let names = || kind.options.iter().map(|option| option.name);
            let Some(index) = names().position(|name| name == key.get_ref()) else {
                return Err(self.unknown(&format!("{} option", kind.name), key, names()));
            };
            let integer = value.as_integer().map(|integer| integer as f64);
            let (number, wanted) = match &kind.options[index].kind {
                OptionKind::Flag => (value.as_bool().map(f64::from), "true or false".into()),
                OptionKind::Number { range, whole } => (
                    integer.or(value.as_float().filter(|_| !whole)).filter(|n| range.contains(n)),
                    format!(
                        "a {}number from {} to {}",
                        if *whole { "whole " } else { "" },
                        range.start(),
                        range.end()
                    ),
                ),
            };
            values[index].1 =
                number.ok_or_else(|| self.at(key, format!("`{key}` is {wanted}, not {value}")))?;
        }
        Ok(values)
    }

    /// Checks what a pass needs of the others.
    fn check_links(&self, entry: &PassEntry, node: &Node, plan: &Plan) -> Result<()> {
        let writer = |resource: &Resource| {
            plan.passes.iter().find(|pass| pass.writes().any(|written| &written == resource))
        };
        for (slot, resource) in &node.inputs {
            let name = &entry.inputs[*slot];
            let fault = match (resource, writer(resource)) {
                (Resource::Image(OUTPUT), _) => "the swapchain image; draw to another and copy it",
                (_, None) => "which no pass writes",
                _ if node.writes().any(|written| &written == resource) => "which it also writes",
                (&Resource::Image(image), _) if self.images[image].multisampled => {
                    "which is multisampled"
                }
                (&Resource::Image(image), _) if plan.submitted_depth == Some(image) => {
                    "which is submitted to the runtime"
                }
                (Resource::Buffer(_), Some(writer))
                    if let (Some(wanted), Some(held)) =
                        (node.kind.buffer_holds, writer.kind.buffer_holds)
                        && wanted != held =>
                {
                    &format!("which holds {held} and not {wanted}")
                }
                (_, Some(writer)) if node.kind.scope < writer.kind.scope => {
                    "which is written for each view, but it runs once a frame"
                }
                _ => continue,
            };
            return Err(self.at(name, format!("pass `{}` reads `{name}`, {fault}", node.name)));
        }
        if let (Some(name), Some(output)) = (&entry.output, &node.output)
            && let Some(first) = writer(&Resource::Buffer(output.clone()))
            && first.name != node.name
        {
            return Err(self.at(name, format!("`{name}` is the output of `{}`", first.name)));
        }
        for name in &entry.after {
            let names = || plan.passes.iter().map(|pass| pass.name.as_str());
            if !names().any(|known| known == name.get_ref()) {
                return Err(self.unknown("pass", name, names()));
            }
        }
        if node.kind.name == END {
            for name in entry.color.iter().chain(&entry.depth) {
                if writer(&Resource::Image(self.image(name)?)).is_none() {
                    let message = format!("{END} submits `{name}`, which no pass writes");
                    return Err(self.at(name, message));
                }
            }
        }
        Ok(())
    }
}
