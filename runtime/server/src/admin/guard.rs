//! Who may come in.
//!
//! The token travels in a header and never in a cookie, so a browser does not lend it to a request
//! that another site makes.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Token;
use super::refusal::Refusal;

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub struct Access {
    pub token: Token,
    /// Host names by which it may be reached, besides `localhost` and IP addresses.
    pub names: Vec<String>,
}

impl Access {
    fn names(&self, authority: &str) -> bool {
        let Ok(authority) = authority.parse::<Authority>() else { return false };
        self.names.iter().any(|name| name.eq_ignore_ascii_case(authority.host()))
    }

    /// Anybody's DNS can point a name of theirs at this machine, which makes their page our origin.
    fn answers_to(&self, host: &str) -> bool {
        let is_fixed = |authority: Authority| {
            let host = authority.host().trim_matches(['[', ']']);
            host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok()
        };
        host.parse().is_ok_and(is_fixed) || self.names(host)
    }
}

pub(super) async fn need_own_site(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let forbidden = |why: &str| Err(Refusal(StatusCode::FORBIDDEN, why.into()));
    let host = text(&request, header::HOST).unwrap_or_default();
    if !access.answers_to(host) {
        return forbidden("Use this server's IP address, or start it with --admin-name NAME.");
    }
    let is_own = |(_, site): (&str, &str)| site == host || access.names(site);
    if text(&request, header::ORIGIN).is_some_and(|it| !it.split_once("://").is_some_and(is_own)) {
        return forbidden("Another site's page may not call this server.");
    }
    Ok(next.run(request).await)
}

/// It comes before the body is read.
pub(super) async fn need_token(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    let is_ours = |(scheme, token): (&str, &str)| {
        scheme.eq_ignore_ascii_case("bearer") && access.token.is(token.trim())
    };
    if !text(&request, header::AUTHORIZATION).and_then(|it| it.split_once(' ')).is_some_and(is_ours)
    {
        let why = "Send the admin token, in the header `Authorization: Bearer TOKEN`.";
        let refusal = Refusal(StatusCode::UNAUTHORIZED, why.into());
        return ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response();
    }
    // As a task of its own, a deploy or a ban is finished even if the caller hangs up.
    let finished = tokio::spawn(next.run(request)).await;
    finished.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// Tells the browser to run nothing but our scripts, and to fetch nothing from elsewhere.
pub(super) async fn confine(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}
