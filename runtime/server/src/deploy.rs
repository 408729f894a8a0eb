//! Which version a server runs: trying a pack, recording it in the store, and switching to it.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use kumpu_pack::{Hash, Problem, Version};
use kumpu_sim::Output;
use kumpu_sync::{Notice, Peer};
use tokio::sync::oneshot;

use crate::room::{guarded, new_host, spawn_for_scripts};
use crate::shared::Shared;
use crate::{Config, Error, ServerEvent};

/// Of a match that a new version must get through.
const TRIAL_TICKS: u32 = 30;

/// The version to start with. The pack file wins only if it has changed since a server was last
/// given it, so that a restart undoes neither a deploy nor a roll back.
pub(crate) async fn first_version(
    config: &Config,
    own: Arc<Version>,
) -> Result<Arc<Version>, Error> {
    let (store, game, hash) = (&config.store, &own.manifest().name, own.hash().to_string());
    let history = store.deployments(game).await?;
    let is_new = history.iter().find(|it| it.from_file).is_none_or(|it| it.version != hash);
    let current = history.iter().find(|it| !it.rolled_back).map(|it| &it.version);
    let is_newcomer = config.shares_store && !store.directory(game).await?.is_empty();
    let stored = match current {
        Some(current) if *current == hash && !is_new => return check(config, own, None).await,
        // One that this Kumpu cannot read is as good as none.
        Some(current) if !is_new || is_newcomer => match fetch(config, game, current).await {
            Err(Error::Store(error)) => return Err(error.into()),
            fetched => fetched.ok(),
        },
        _ => None,
    };
    match stored {
        Some(stored) if !is_new => check(config, stored, None).await,
        // The other servers will switch to it, so it must be fit to replace what they run.
        running => {
            let own = check(config, own, running).await?;
            record(config, &own, true).await?;
            Ok(own)
        }
    }
}

impl Shared {
    pub async fn deploy(
        &self,
        read: impl FnOnce() -> Result<Arc<Version>, Problem> + Send + 'static,
        from_file: bool,
    ) -> Result<Hash, Error> {
        let attempt = async {
            let (version, _settling) = (aside(read).await?, self.settling.lock().await);
            let version = check(&self.config, version, Some(self.version())).await?;
            record(&self.config, &version, from_file).await?;
            self.switch_to(version.clone());
            Ok(version.hash())
        };
        attempt.await.inspect_err(|error| self.refuse(error))
    }

    /// Switches to the version that the store calls current.
    pub async fn follow_deploys(&self) -> Result<(), Error> {
        let _settling = self.settling.lock().await;
        let current = self.config.store.current(&self.game).await?;
        if let Some(current) = current.filter(|it| it.version != self.version().hash().to_string())
        {
            let fetched = fetch(&self.config, &self.game, &current.version).await;
            self.switch_to(fetched.inspect_err(|error| self.refuse(error))?);
        }
        Ok(())
    }

    fn switch_to(&self, version: Arc<Version>) {
        if version.hash() != self.version().hash() {
            self.report(None, ServerEvent::Deployed { version: version.hash().to_string() });
            self.change_settings(|settings| settings.version = version);
        }
    }

    fn refuse(&self, error: &Error) {
        if let Error::BadPack(problem) = error {
            self.report(None, kumpu_app::Event::ScriptError(problem.clone()));
        }
        self.report(None, ServerEvent::DeployRefused { reason: error.to_string() });
    }
}

async fn record(config: &Config, version: &Arc<Version>, from_file: bool) -> Result<(), Error> {
    let (game, hash, version) = (&version.manifest().name, version.hash(), version.clone());
    let archive = aside(move || Ok(version.to_archive())).await?;
    config.store.deploy(game, &hash.to_string(), archive, from_file).await?;
    Ok(())
}

async fn fetch(config: &Config, game: &str, hash: &str) -> Result<Arc<Version>, Error> {
    let pack = config.store.pack(game, hash).await?.ok_or_else(|| Error::PackGone(hash.into()))?;
    aside(move || Version::from_archive(&pack).map(Arc::new)).await
}

/// A version must load. To replace one that is `running`, it must also play the start of a match
/// with no error that that one does not have. Each running room then tries it on its own match.
async fn check(
    config: &Config,
    version: Arc<Version>,
    running: Option<Arc<Version>>,
) -> Result<Arc<Version>, Error> {
    let names = running.as_ref().map(|it| (&it.manifest().name, &version.manifest().name));
    if let Some((running, offered)) = names.filter(|(running, offered)| running != offered) {
        return Err(Error::OtherGame { running: running.clone(), offered: offered.clone() });
    }
    let config = config.clone();
    aside(move || {
        let Some(running) = running else { return trial(&config, &version, 0).map(|_| version) };
        let mut errors = trial(&config, &version, TRIAL_TICKS)?;
        if !errors.is_empty() {
            // An edit moves lines, so they do not count.
            let known = trial(&config, &running, TRIAL_TICKS).unwrap_or_default();
            let known: HashSet<_> = known.iter().map(|it| (&it.file, &it.message)).collect();
            errors.retain(|it| !known.contains(&(&it.file, &it.message)));
        }
        errors.into_iter().next().map_or(Ok(version), Err)
    })
    .await
}

/// The errors of a match between bots. What it asks of saved data goes nowhere.
fn trial(config: &Config, version: &Arc<Version>, ticks: u32) -> Result<Vec<Problem>, Problem> {
    let manifest = version.manifest();
    let bots = manifest.min_players.max(1);
    let mut host = new_host(Duration::ZERO, config, version.clone(), bots, [0; 32])?;
    for tick in 0..ticks {
        let now = Duration::from_secs(tick.into()) / manifest.tick_rate;
        host.start(now);
        host.update(now);
    }
    let error = |notice| match notice {
        Notice::Output(Output::Error(problem)) => Some(problem),
        _ => None,
    };
    Ok(std::iter::from_fn(|| host.poll_notice()).filter_map(error).collect())
}

/// Does slow work, or runs scripts, on a thread of its own.
async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Error> {
    let (done, result) = oneshot::channel();
    spawn_for_scripts("kumpu-deploy", move || {
        done.send(guarded(work).unwrap_or_else(|fault| Err(Problem::new("", fault)))).ok()
    })?;
    Ok(result.await.map_err(|_| kumpu_app::Error::Crashed)??)
}
