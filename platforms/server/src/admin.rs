//! The admin's options, and opening its port.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;

use anyhow::{Result, anyhow};
use clap::Args;
use kumpu_cli::Console;
use kumpu_server::Server;
use kumpu_server::admin::{Access, Admin, Token};
use serde_json::json;

const USUAL_PORT: u16 = 28_580;
const TOKEN_FILE: &str = "admin-token";
/// Not an option, which other users could read in the list of processes.
const TOKEN_VARIABLE: &str = "KUMPU_ADMIN_TOKEN";

#[derive(Args)]
#[command(next_help_heading = "Admin")]
pub struct AdminOptions {
    /// Where the admin page, API and metrics listen [default: 127.0.0.1:28580, or a free port]
    #[arg(long, value_name = "IP:PORT")]
    admin: Option<SocketAddr>,
    /// A host name by which the admin is reached; it answers to localhost and IP addresses anyway
    #[arg(long, value_name = "NAME")]
    admin_name: Vec<String>,
    /// Open no admin port
    #[arg(long, conflicts_with_all = ["admin", "admin_name"])]
    no_admin: bool,
}

/// All that can fail, done before the server starts and lists itself.
pub struct Prepared {
    listener: TcpListener,
    access: Access,
    token_place: String,
}

impl AdminOptions {
    pub fn prepare(&self, data_folder: &Path) -> Result<Option<Prepared>> {
        if self.no_admin {
            return Ok(None);
        }
        let file = data_folder.join(TOKEN_FILE);
        let (token, token_place) = match std::env::var_os(TOKEN_VARIABLE) {
            Some(text) => (Token::new(&text.to_string_lossy()), TOKEN_VARIABLE.into()),
            None => (Token::in_file(&file), file.display().to_string()),
        };
        let token = token
            .map_err(|cause| anyhow!("The admin token in {token_place} will not do: {cause}."))?;
        let usual = [USUAL_PORT, 0].map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let addresses = self.admin.as_ref().map_or(&usual[..], std::slice::from_ref);
        let listener = TcpListener::bind(addresses).map_err(|cause| {
            anyhow!("The admin cannot listen at {}: {cause}. Try another --admin.", addresses[0])
        })?;
        let access = Access { token, names: self.admin_name.clone() };
        Ok(Some(Prepared { listener, access, token_place }))
    }
}

impl Prepared {
    pub fn start(self, server: Server, console: Console) -> Result<Admin> {
        let admin = Admin::start(server, self.listener, self.access)?;
        let (address, token_in) = (admin.address(), self.token_place);
        let event = json!({ "event": "admin", "address": address, "token_in": token_in });
        console.print_as(&event, || {
            format!("The admin page is at http://{address}/, and its token is in {token_in}")
        })?;
        Ok(admin)
    }
}
