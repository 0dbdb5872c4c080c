"""The Auto Scaling groups of managed node groups, and the rules for tags and processes that moto lets pass."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from moto.autoscaling.exceptions import ValidationError
from moto.autoscaling.models import AutoScalingBackend, FakeAutoScalingGroup, autoscaling_backends
from moto.autoscaling.responses import AutoScalingResponse
from moto.core.exceptions import ServiceException

from constraints import MAX_TAGS

MAX_TAGS_PER_CALL = 25
PROCESSES = {
    "AZRebalance",
    "AddToLoadBalancer",
    "AlarmNotification",
    "HealthCheck",
    "InstanceRefresh",
    "Launch",
    "ReplaceUnhealthy",
    "ScheduledActions",
    "Terminate",
}

Response = AutoScalingResponse


class LimitExceeded(ServiceException):
    code = "LimitExceeded"


@dataclass
class ManagedGroup:
    """Stands among moto's own groups. EKS decides its sizes and instances; the rest is kept here."""

    name: str
    auto_scaling_group_arn: str
    tags: list[dict[str, Any]]
    availability_zones: list[str]
    vpc_zone_identifier: str
    min_size: int = 0
    max_size: int = 0
    desired_capacity: int = 0
    instances: list[dict[str, Any]] = field(default_factory=list)
    instance_states: tuple[()] = ()  # moto's own instances
    target_group_arns: list[str] = field(default_factory=list)
    load_balancer_names: list[str] = field(default_factory=list)
    suspended: list[str] = field(default_factory=list)
    created_time: datetime = field(default_factory=lambda: datetime.now(UTC))
    default_cooldown: int = 300
    health_check_type: str = "EC2"

    @property
    def auto_scaling_group_name(self) -> str:
        return self.name

    @property
    def suspended_processes(self) -> list[dict[str, str]]:
        return [{"ProcessName": name, "SuspensionReason": "User suspended"} for name in self.suspended]

    @suspended_processes.setter
    def suspended_processes(self, names: list[str]) -> None:
        self.suspended = sorted(names)

    def active_instances(self) -> list[Any]:
        """Asked of every group when one of moto's own instances is terminated."""
        return []

    def append_target_groups(self, arns: list[str]) -> None:
        self.target_group_arns += [arn for arn in arns if arn not in self.target_group_arns]


class Backend(AutoScalingBackend):
    def create_auto_scaling_group(self, **fields: Any) -> FakeAutoScalingGroup:
        group = super().create_auto_scaling_group(**fields)
        self.give_profile(group)
        return group

    def set_desired_capacity(self, group_name: str, desired_capacity: int | None) -> None:
        super().set_desired_capacity(group_name, desired_capacity)
        self.give_profile(self.autoscaling_groups[group_name])

    def give_profile(self, group: FakeAutoScalingGroup) -> None:
        """Gives a self-managed group's instances the profile in its launch template, which moto ignores."""
        template = group.ec2_launch_template
        profile = template and template.get_version(group.launch_template_version).data.get("IamInstanceProfile")
        for state in group.instance_states:
            if profile and not state.instance.iam_instance_profile:
                self.ec2_backend.associate_iam_instance_profile(
                    state.instance.id, profile.get("Name"), profile.get("Arn")
                )

    def create_or_update_tags(self, tags: list[dict[str, Any]]) -> None:
        for name in self.tagged_groups(tags):
            added = [tag for tag in tags if tag["ResourceId"] == name]
            if len({tag["Key"] for tag in self.autoscaling_groups[name].tags + added}) > MAX_TAGS:
                raise LimitExceeded(f"You may not have more than {MAX_TAGS} tags on an Auto Scaling group.")
        for tag in tags:
            if "PropagateAtLaunch" not in tag:
                raise ValidationError("Incomplete tags information for these tags: PropagateAtLaunch is required.")
            if not 1 <= len(tag["Key"]) <= 128 or len(tag.setdefault("Value", "")) > 256:
                raise ValidationError("A tag's key can have 128 characters, and its value 256.")
        super().create_or_update_tags(tags)

    def delete_tags(self, tags: list[dict[str, Any]]) -> None:
        self.tagged_groups(tags)
        super().delete_tags(tags)

    def tagged_groups(self, tags: list[dict[str, Any]]) -> set[str]:
        """Checks what a call to add tags and one to delete them have in common."""
        if len(tags) > MAX_TAGS_PER_CALL:
            raise ValidationError(f"You may not add or remove more than {MAX_TAGS_PER_CALL} tags in a single call.")
        for tag in tags:
            if tag.get("ResourceType") != "auto-scaling-group":
                raise ValidationError("The only supported resource type is auto-scaling-group.")
            if tag.get("ResourceId") not in self.autoscaling_groups:
                raise ValidationError(f"AutoScalingGroup name not found - {tag.get('ResourceId')}")
            if tag["Key"].lower().startswith("aws:"):
                raise ValidationError("Tag keys starting with 'aws:' are reserved for internal use.")
        return {tag["ResourceId"] for tag in tags}

    def suspend_processes(self, group_name: str, scaling_processes: list[str]) -> None:
        self.check_processes(group_name, scaling_processes)
        super().suspend_processes(group_name, scaling_processes)

    def resume_processes(self, group_name: str, scaling_processes: list[str]) -> None:
        self.check_processes(group_name, scaling_processes)
        super().resume_processes(group_name, scaling_processes)

    def check_processes(self, group_name: str, names: list[str]) -> None:
        if group_name not in self.autoscaling_groups:
            raise ValidationError(f"AutoScalingGroup name not found - {group_name}")
        if unknown := set(names or []) - PROCESSES:
            raise ValidationError(f"Invalid scaling processes: {', '.join(sorted(unknown))}")

    def update_attached_elbs(self, group_name: str) -> None:
        """The sandbox has no load balancers, so an attachment is only a name."""

    def update_attached_target_groups(self, group_name: str) -> None:
        """Nor has it target groups."""


autoscaling_backends.backend = Backend
