# What kumpu.nomad.hcl needs of each Nomad client. Put it beside the client's own configuration.

client {
  # Nomad's own limit of 30 s would cut a drain short.
  max_kill_timeout = "10m"

  # Where the admin page listens. It speaks plain HTTP, so name only a private interface here.
  host_network "admin" {
    interface = "lo"
  }

  # If players reach this machine by another address than its own, as behind a cloud's NAT:
  # meta { kumpu_host = "eu1.example.com" }
}
