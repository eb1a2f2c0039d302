//! The page: routes, forms and templates. It calls the operations that the command line calls, and has no rule of its own.

mod access;
mod form;
mod http;
mod pages;
mod routes;
mod server;
mod store;
mod templates;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use access::Access;
use poolctl_base::diagnostic::{Diagnostic, Result};
use store::Store;
use templates::Templates;

use crate::ops::edit::Preview;
use crate::ops::overview::Setup;

/// What every request is answered from.
struct App {
    setup: Setup,
    access: Access,
    store: Arc<Store>,
    templates: Templates,
    /// The edit that was saved last.
    last_save: Mutex<Option<Preview>>,
}

/// Serves the page until the process ends. `announce` gets its address.
pub fn serve(setup: Setup, announce: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
    let store = Store::open(setup.input.clone())?;
    setup.check(&store.current().overview)?;
    let failed = |error: std::io::Error| {
        let error = Diagnostic::error(format!("cannot listen on port {}: {error}", setup.port));
        error.help("choose another with --port, or leave that out")
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, setup.port)).map_err(failed)?;
    let access = Access::new(listener.local_addr().map_err(failed)?.port())?;
    announce(&access.address())?;
    let templates = Templates::new(access.root(), setup.is_read_only);
    let served = server::run(listener, App { setup, access, store, templates, last_save: Mutex::default() });
    served.map_err(|error| Diagnostic::error(format!("cannot serve the page: {error}")).into())
}
