# Turns runc's default spec into a container of the image, as a kubelet does for a pod of the chart. image.sh gives the variables.
# The container "default" has the workers' settings, but the image's own command.
$image[0] as $image
| (if $name == "default" then "workers" else $name end) as $part
| ($chart[0] | map(select(.kind == "Deployment" and .metadata.name == "fitout-\($part)"))[0].spec.template.spec) as $pod
| $pod.containers[0] as $container
| ($pod.securityContext | {uid: .runAsUser, gid: .runAsGroup}) as $user
| if $image.User != "\($user.uid):\($user.gid)" or $user.uid == 0 then error("the image and the chart must name the same user, and not root") end
| if $container.securityContext != {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: ["ALL"]}}
  then error("the chart must ask for a read-only root and no privileges") end
| .root = {path: "\($dir)/rootfs", readonly: true}
| .process += {
    terminal: false,
    user: $user,
    capabilities: {},
    noNewPrivileges: true,
    cwd: ($image.WorkingDir // "/"),
    args: (($container.command // $image.Entrypoint) + (if $name == "default" then $image.Cmd else $container.args end)),
    # The only variable that comes from a Secret is the database's.
    env: ($image.Env + [$container.env[] | "\(.name)=\(.value // $database)"])
  }
| .mounts += [$container.volumeMounts[] | {destination: .mountPath, source: "\($dir)/volumes/\(.name)", options: ["bind", "ro"]}]
# The containers share the host's network, where the sandbox is, so they listen on free ports of loopback.
| del(.linux.namespaces[] | select(.type == "network"))
| .process.args += ["--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"]
# Without root, a container has only the caller's id, which runc has to map to 0.
| if .linux.uidMappings then .process.user = {uid: 0, gid: 0} end
