//! The language server, on four threads.
//!
//! - The **reader** takes frames from stdin and runs each handler up to its first `await`. Edits are applied there.
//! - The **foreground** analyses open files and writes the answers.
//! - The **background** brings the other open files and the workspace up to date once typing pauses.
//! - The **watcher** compares what has been read with the disk, whenever that changes.

mod actions;
mod assets;
mod assist;
mod background;
mod capabilities;
mod configuration;
mod findings;
mod formatting;
mod framing;
mod handlers;
mod live;
mod navigation;
mod output;
mod parent;
mod physics;
mod positions;
mod progress;
mod refactor;
mod request;
mod server;
mod state;
mod symbols;
mod transport;
mod uris;
mod watching;

use std::process::ExitCode;
use std::sync::{Arc, mpsc};

use tokio::runtime::{Builder, Handle};
use tower_lsp_server::LspService;

use self::handlers::Handlers;
use self::server::Server;
use self::transport::Transport;

/// Enough for the most deeply nested statement that is parsed. Only what is touched takes memory.
const STACK_BYTES: usize = 16 << 20;

pub fn run(options: files::Options) -> ExitCode {
    let (stop, stopped) = mpsc::channel();
    let foreground = spawn_runtime("foreground", &mut Builder::new_current_thread());
    foreground.spawn(async { model::Engine::prepare() });
    let background = spawn_runtime("background", Builder::new_current_thread().enable_time());
    let (service, socket) = LspService::build(|client| {
        Handlers(Arc::new(Server::new(client, options, foreground, background, stop.clone())))
    })
    .custom_method("scenelens/physics", Handlers::physics)
    .custom_method("scenelens/emitDiff", Handlers::emit_diff)
    .custom_method("scenelens/sceneTree", Handlers::scene_tree)
    .custom_method("scenelens/nodeProperties", Handlers::node_properties)
    .custom_method("scenelens/setProperty", Handlers::set_property)
    .custom_method("scenelens/editNode", Handlers::edit_node)
    .custom_method("scenelens/childClasses", Handlers::child_classes)
    .finish();
    let server = service.inner().0.clone();
    server.background.spawn(background::run(server.clone()));
    spawn_thread("reader", {
        let server = server.clone();
        move || {
            let transport = Transport {
                output: server.output.clone(),
                foreground: server.foreground.clone(),
                background: server.background.clone(),
                interrupt: &|| server.interrupt(),
            };
            // Whatever ends the reader must end the process, or it would linger deaf.
            _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| transport.serve(service, socket)));
            _ = stop.send(());
        }
    });
    _ = stopped.recv();
    if server.has_shut_down() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn spawn_runtime(name: &str, builder: &mut Builder) -> Handle {
    let runtime = builder.build().expect("a runtime without I/O needs no resource");
    let handle = runtime.handle().clone();
    spawn_thread(name, move || runtime.block_on(std::future::pending()));
    handle
}

fn spawn_thread(name: &str, work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work).expect("cannot start a thread");
}
