//! Merges passes into render passes, and works out what each loads and stores.

use super::{ImageUse, Node, Pipeline, Plan, Stage};
use crate::{Result, pass::Work};

pub(super) fn merge(pipeline: &Pipeline, plan: &Plan) -> Result<Vec<Stage>> {
    let is_multisampled = |pass: &Node| pass.depth.is_some_and(|d| plan.images[d].multisampled);
    let shares_render_pass = |first: &Node, second: &Node| {
        (first.color, first.depth) == (second.color, second.depth)
            && first.color.or(first.depth).is_some()
    };
    let mut stages = Vec::new();
    let mut end = 0;
    for passes in plan.passes.chunk_by(shares_render_pass) {
        let (start, first) = (end, &passes[0]);
        end += passes.len();
        if first.kind.work == Work::Boundary {
            continue;
        }
        let multisampled = is_multisampled(first);
        let (before, after) = (&plan.passes[..start], &plan.passes[end..]);
        if let Some(color) = first.color.filter(|_| multisampled)
            && let Some(earlier) =
                before.iter().find(|pass| pass.color == first.color && !is_multisampled(pass))
        {
            let message = format!(
                "pass `{}` draws to `{}` with MSAA after `{}` drew to it without; give both the \
                 same `depth`",
                first.name, plan.images[color].name, earlier.name
            );
            return Err(pipeline.mistake(first.offset, message));
        }
        let image_use = |image: usize| {
            let draws = |pass: &Node| pass.color == Some(image) || pass.depth == Some(image);
            let continues = |pass| draws(pass) && is_multisampled(pass) == multisampled;
            let clear = !before.iter().any(draws);
            ImageUse { image, clear, continued: after.iter().any(continues) }
        };
        let names: Vec<_> = passes.iter().map(|pass| pass.name.as_str()).collect();
        stages.push(Stage {
            name: names.join(", "),
            scope: first.kind.scope,
            passes: start..end,
            color: first.color.map(image_use),
            depth: first.depth.map(image_use),
            multisampled,
            foveated: passes.iter().any(|pass| pass.foveated),
            filled: passes.iter().any(|pass| pass.kind.fills),
        });
    }
    Ok(stages)
}
