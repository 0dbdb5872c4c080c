"""The machine images that EKS publishes, and the public SSM parameters that name the newest of them."""

import functools
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass

KUBERNETES_VERSIONS = [f"1.{minor}" for minor in range(23, 38)]
LAST_WITH_AL2 = "1.32"

# Each family has an older release and the newest one, so that a group can be upgraded.
AMAZON_LINUX_DATES = ("20250915", "20251120")
BOTTLEROCKET_RELEASES = ("1.47.0-6154605b", "1.50.0-80378023")
WINDOWS_DATES = ("2025.09.13", "2025.11.14")


@dataclass(frozen=True)
class Image:
    ami_type: str
    kubernetes: str
    release: str
    name: str
    path: str  # of the SSM parameters of its kind

    @property
    def id(self) -> str:
        return "ami-0" + hashlib.sha256(f"{self.ami_type} {self.kubernetes} {self.release}".encode()).hexdigest()[:16]

    @property
    def architecture(self) -> str:
        return "arm64" if "ARM_64" in self.ami_type else "x86_64"

    @property
    def disks(self) -> dict[str, int]:
        """Sizes in GiB by device, the root first."""
        if self.ami_type.startswith("BOTTLEROCKET"):
            return {"/dev/xvda": 2, "/dev/xvdb": 20}
        return {"/dev/sda1": 50} if self.ami_type.startswith("WINDOWS") else {"/dev/xvda": 20}

    @property
    def parameters(self) -> dict[str, str]:
        if self.ami_type.startswith("BOTTLEROCKET"):
            return {f"{self.path}/image_id": self.id, f"{self.path}/image_version": self.release}
        fields = {"image_id": self.id, "image_name": self.name, "release_version": self.release}
        if self.ami_type.startswith("WINDOWS"):
            return {self.path: json.dumps(fields), f"{self.path}/image_id": self.id}
        return {self.path: json.dumps(fields)} | {f"{self.path}/{name}": value for name, value in fields.items()}


def amazon_linux(version: str) -> Iterator[Image]:
    kinds = {
        f"AL2023_{arch}_{kind.upper()}": (f"amazon-linux-2023/{folder}/{kind}", f"node-al2023-{folder}-{kind}")
        for arch, folder in (("x86_64", "x86_64"), ("ARM_64", "arm64"))
        for kind in ("standard", "nvidia", "neuron")
        if (folder, kind) != ("arm64", "neuron")
    }
    if version <= LAST_WITH_AL2:
        kinds["AL2_x86_64"] = ("amazon-linux-2", "node")
        kinds["AL2_ARM_64"] = ("amazon-linux-2-arm64", "arm64-node")
        kinds["AL2_x86_64_GPU"] = ("amazon-linux-2-gpu", "gpu-node")
    for ami_type, (folder, name) in kinds.items():
        path = f"/aws/service/eks/optimized-ami/{version}/{folder}/recommended"
        for date in AMAZON_LINUX_DATES:
            yield Image(ami_type, version, f"{version}.0-{date}", f"amazon-eks-{name}-{version}-v{date}", path)


def bottlerocket(version: str) -> Iterator[Image]:
    for arch, folder in (("x86_64", "x86_64"), ("ARM_64", "arm64")):
        for flavor in ("", "-nvidia", "-fips", "-nvidia-fips"):
            ami_type, variant = f"BOTTLEROCKET_{arch}{flavor.upper().replace('-', '_')}", f"aws-k8s-{version}{flavor}"
            path = f"/aws/service/bottlerocket/{variant}/{folder}/latest"
            for release in BOTTLEROCKET_RELEASES:
                yield Image(ami_type, version, release, f"bottlerocket-{variant}-{folder}-v{release}", path)


def windows(version: str) -> Iterator[Image]:
    for year in (2019, 2022, 2025):
        for edition in ("Core", "Full"):
            name = f"Windows_Server-{year}-English-{edition}-EKS_Optimized-{version}"
            ami_type, path = f"WINDOWS_{edition.upper()}_{year}_x86_64", f"/aws/service/ami-windows-latest/{name}"
            for date in WINDOWS_DATES:
                yield Image(ami_type, version, f"{version}-{date}", f"{name}-{date}", path)


@functools.cache
def by_id() -> dict[str, Image]:
    """Holds every image. Those of one kind are oldest first."""
    families = (amazon_linux, bottlerocket, windows)
    return {image.id: image for version in KUBERNETES_VERSIONS for family in families for image in family(version)}


@functools.cache
def parameters() -> dict[str, str]:
    return {name: value for image in by_id().values() for name, value in image.parameters.items()}
