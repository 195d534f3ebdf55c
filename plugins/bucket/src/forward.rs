//! A store's plugins hold its options, and leave the work to this crate's input and output.

/// Makes a file input of a plugin whose method `objects` gives an [`ObjectInput`](crate::ObjectInput).
#[macro_export]
macro_rules! forward_input {
    ($plugin:ty) => {
        const _: () = {
            use std::sync::Arc;

            use bulk_core::{
                Result, Session,
                plugin::{
                    Data, Diff, FileEntry, FileInputPlugin, InputRequest, Listing, LoadedFile,
                    SourceFile,
                },
            };

            impl FileInputPlugin for $plugin {
                fn list(&self, session: &Session, request: &InputRequest<'_>) -> Result<Listing> {
                    self.objects()?.list(session, request)
                }

                fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
                    self.objects()?.open(session, file)
                }

                fn location(&self, file: &FileEntry) -> String {
                    self.objects().map_or_else(|_| file.path.clone(), |it| it.location(file))
                }

                fn is_remote(&self) -> bool {
                    true
                }

                fn next_diff(&self, listing: &Data, loaded: &[LoadedFile]) -> Result<Diff> {
                    self.objects()?.next_diff(listing, loaded)
                }
            }
        };
    };
}

/// Makes a file output of a plugin whose method `target` gives an
/// [`ObjectOutput`](crate::ObjectOutput).
#[macro_export]
macro_rules! forward_output {
    ($plugin:ty) => {
        bulk_plugin_storage::forward_target!($plugin);

        impl bulk_core::plugin::FileOutputPlugin for $plugin {
            fn create(
                &self,
                session: &bulk_core::Session,
                plan: &bulk_core::plugin::Data,
                number: usize,
            ) -> bulk_core::Result<Box<dyn bulk_core::plugin::FileSink>> {
                self.target()?.create(session, plan, number)
            }
        }
    };
}
