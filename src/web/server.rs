//! Connections: hyper takes them on one thread, and each page is made on another.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use poolctl_base::limits;

use super::http::{self, Fields, Reply, Request};
use super::{App, routes};

/// How long a client may take to send its headers, and its body.
const PATIENCE: Duration = Duration::from_secs(30);

/// Nothing runs or loads but the page's own files, no other page can frame it, and its address goes nowhere else.
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

pub fn run(listener: std::net::TcpListener, app: App) -> std::io::Result<()> {
    let app = Arc::new(app);
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(8 << 20).build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // The process may be out of file descriptors for a moment.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let app = app.clone();
            let service = service_fn(move |request| {
                let app = app.clone();
                async move { Ok::<_, Infallible>(response(answer(app, request).await)) }
            });
            let mut builder = http1::Builder::new();
            builder.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(limits::REQUEST_BYTES);
            tokio::spawn(builder.serve_connection(TokioIo::new(stream), service));
        }
    })
}

async fn answer(app: Arc<App>, request: hyper::Request<Incoming>) -> Reply {
    let (head, body) = request.into_parts();
    let path = match app.access.admit(&head) {
        Ok(path) => path,
        Err(refusal) => return refusal,
    };
    if ![Method::GET, Method::HEAD, Method::POST].contains(&head.method) {
        return Reply::plain(StatusCode::METHOD_NOT_ALLOWED, "The page takes only GET and POST.");
    }
    let Some(body) = read(body).await else {
        return Reply::plain(StatusCode::PAYLOAD_TOO_LARGE, "The request was too large, or did not arrive whole.");
    };
    let request = Request {
        is_post: head.method == Method::POST,
        steps: http::steps(path),
        query: Fields::parse(head.uri.query().unwrap_or_default().as_bytes()),
        body: Fields::parse(&body),
    };
    let made = tokio::task::spawn_blocking(move || routes::answer(&app, &request)).await;
    made.unwrap_or_else(|_| Reply::plain(StatusCode::INTERNAL_SERVER_ERROR, "poolctl failed; its terminal says why."))
}

async fn read(body: Incoming) -> Option<Bytes> {
    if body.size_hint().lower() > limits::REQUEST_BYTES as u64 {
        return None;
    }
    let whole = tokio::time::timeout(PATIENCE, Limited::new(body, limits::REQUEST_BYTES).collect()).await;
    Some(whole.ok()?.ok()?.to_bytes())
}

fn response(reply: Reply) -> Response<Full<Bytes>> {
    let mut builder = Response::builder().status(reply.status).header("content-type", reply.content_type);
    for (name, value) in HEADERS {
        builder = builder.header(name, value);
    }
    if let Some(location) = reply.location {
        builder = builder.header("location", location);
    }
    builder.body(reply.body.into()).expect("every step of a location is encoded")
}
