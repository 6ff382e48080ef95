//! Timestamps and fragment counts.

use super::{Check, Object, Shared, commands::Command};
use crate::{
    Result,
    backend::{MAX_TIMESTAMPS, Query},
};
use ash::vk;
use std::sync::Arc;

/// A frame slot's pools, each made when first used.
#[derive(Default)]
pub(super) struct Queries([Option<Object<vk::QueryPool>>; 2]);

impl Queries {
    pub(super) fn pool(&self, kind: Query) -> vk::QueryPool {
        self.0[kind as usize].as_ref().map_or_else(vk::QueryPool::null, |pool| pool.handle)
    }

    pub(super) fn reset(&mut self, shared: &Arc<Shared>, kind: Query) -> Result<Command> {
        let info = vk::QueryPoolCreateInfo::default();
        let info = match kind {
            Query::Timestamp => {
                info.query_type(vk::QueryType::TIMESTAMP).query_count(MAX_TIMESTAMPS)
            }
            Query::Fragments => info
                .query_type(vk::QueryType::PIPELINE_STATISTICS)
                .pipeline_statistics(vk::QueryPipelineStatisticFlags::FRAGMENT_SHADER_INVOCATIONS)
                .query_count(MAX_TIMESTAMPS / 2),
        };
        if self.0[kind as usize].is_none() {
            // SAFETY: The front end asks only for what the device can measure.
            let created = unsafe { shared.raw.create_query_pool(&info, None) };
            self.0[kind as usize] = Some(Object::new(shared, created, "vkCreateQueryPool")?);
        }
        Ok(Command::ResetQueries(self.pool(kind), info.query_count))
    }

    pub(super) fn read(&self, shared: &Shared, kind: Query, results: &mut [u64]) -> Result<()> {
        results.fill(0);
        // SAFETY: These queries were reset and used by commands that have finished.
        let read = unsafe {
            shared.raw.get_query_pool_results(
                self.pool(kind),
                0,
                results,
                vk::QueryResultFlags::TYPE_64,
            )
        };
        // Some drivers never write the queries of a multiview pass's later views. They stay zero.
        if read == Err(vk::Result::NOT_READY) {
            Ok(())
        } else {
            read.check("vkGetQueryPoolResults")
        }
    }
}
