# One game, on a server for each of `count` machines. They find each other through PostgreSQL.
# docs/operating.md has the steps.

variable "pack" {
  description = "The game's .kumpu file, at the same path on every machine."
  type        = string
}

variable "program" {
  description = "The kumpu-server command, likewise."
  default     = "/usr/local/bin/kumpu-server"
}

variable "driver" {
  description = "exec confines the server, and lets it see only such folders as /usr. raw_exec does not."
  default     = "exec"
}

variable "count" {
  default = 2
}

variable "port" {
  description = "The UDP port for players. It is fixed, so that one DNS name can list every machine."
  default     = 28560
}

variable "max_players" {
  description = "For each server. Leave the others room for the players of one that stops."
  default     = 500
}

variable "drain_seconds" {
  description = "How long matches may go on when a server is replaced."
  default     = 120

  validation {
    condition     = var.drain_seconds >= 0 && var.drain_seconds <= 570
    error_message = "It must be 0 to 570, to fit within the max_kill_timeout of nomad-client.hcl."
  }
}

variable "cpu_mhz" {
  default = 2000
}

variable "memory_mb" {
  default = 2048
}

job "kumpu" {
  group "servers" {
    count = var.count

    network {
      port "game" {
        static = var.port
      }
      port "admin" {
        host_network = "admin"
      }
    }

    # One at a time, and the next only when this one's replacement is in the directory and well.
    update {
      max_parallel      = 1
      min_healthy_time  = "5s"
      healthy_deadline  = "12m"
      progress_deadline = "15m"
      auto_revert       = true
    }

    migrate {
      max_parallel     = 1
      healthy_deadline = "12m"
    }

    # A server does not start without its database, so it keeps trying here.
    restart {
      attempts = 10
      interval = "1m"
      delay    = "2s"
      mode     = "delay"
    }

    task "server" {
      driver      = var.driver
      kill_signal = "SIGTERM"
      # After the matches, it needs a little time to save.
      kill_timeout = "${var.drain_seconds + 30}s"

      config {
        command = var.program
        args = [
          "run", var.pack, "--json",
          "--data-dir", "${NOMAD_TASK_DIR}",
          "--bind", "${NOMAD_IP_game}",
          "--port", "${NOMAD_PORT_game}",
          "--advertise", "${ADVERTISE}",
          "--admin", "${NOMAD_ADDR_admin}",
          "--max-players", "${var.max_players}",
          "--drain", "${var.drain_seconds}",
        ]
      }

      # Secrets come from a Nomad variable, and so appear neither in the job nor in `ps`.
      template {
        destination = "${NOMAD_SECRETS_DIR}/env"
        env         = true
        perms       = "600"
        # Otherwise an edit of the variable would restart every server at once.
        change_mode          = "noop"
        error_on_missing_key = true
        data                 = <<-END
          {{ with nomadVar "nomad/jobs/kumpu" }}
          KUMPU_STORE={{ .store.Value | toJSON }}
          KUMPU_ADMIN_TOKEN={{ .admin_token.Value | toJSON }}
          {{ end }}
          ADVERTISE={{ with env "meta.kumpu_host" }}{{ . }}:{{ env "NOMAD_PORT_game" }}{{ else }}{{ env "NOMAD_ADDR_game" }}{{ end }}
        END
      }

      service {
        provider = "nomad"
        name     = "kumpu-admin"
        port     = "admin"

        check {
          type     = "http"
          path     = "/health"
          interval = "2s"
          timeout  = "2s"

          # A server that hangs is restarted.
          check_restart {
            limit = 15
            grace = "1m"
          }
        }
      }

      resources {
        cpu    = var.cpu_mhz
        memory = var.memory_mb
      }
    }
  }
}
