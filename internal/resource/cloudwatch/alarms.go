// Package cloudwatch reads the alarms on which a run depends. Fitout writes none.
package cloudwatch

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// Alarm has no State where there is none of its name.
type Alarm struct {
	Name, Reason string
	State        types.StateValue
}

// ReadAlarms gives one Alarm for each name.
func ReadAlarms(ctx context.Context, target cloud.Target, names []string) ([]Alarm, error) {
	alarms := make([]Alarm, len(names))
	for i, name := range names {
		alarms[i].Name = name
	}
	// Log alarms are new, and a region that lacks them may refuse the type. So they are asked for only when a name is left.
	for _, alarmTypes := range [][]types.AlarmType{{types.AlarmTypeMetricAlarm, types.AlarmTypeCompositeAlarm}, {types.AlarmTypeLogAlarm}} {
		if !slices.ContainsFunc(alarms, func(alarm Alarm) bool { return alarm.State == "" }) {
			break
		}
		found, err := describe(ctx, target, names, alarmTypes)
		if err != nil {
			return nil, err
		}
		for _, alarm := range found {
			if i := slices.Index(names, alarm.Name); i >= 0 {
				alarms[i] = alarm
			}
		}
	}
	return alarms, nil
}

// describe leaves out, even by name, an alarm of another type.
func describe(ctx context.Context, target cloud.Target, names []string, alarmTypes []types.AlarmType) ([]Alarm, error) {
	input := &sdk.DescribeAlarmsInput{AlarmNames: names, AlarmTypes: alarmTypes}
	return cloud.All(ctx, sdk.NewDescribeAlarmsPaginator(target.CloudWatch, input), func(page *sdk.DescribeAlarmsOutput) (alarms []Alarm) {
		for _, alarm := range page.MetricAlarms {
			alarms = append(alarms, Alarm{aws.ToString(alarm.AlarmName), aws.ToString(alarm.StateReason), alarm.StateValue})
		}
		for _, alarm := range page.CompositeAlarms {
			alarms = append(alarms, Alarm{aws.ToString(alarm.AlarmName), aws.ToString(alarm.StateReason), alarm.StateValue})
		}
		for _, alarm := range page.LogAlarms {
			alarms = append(alarms, Alarm{aws.ToString(alarm.AlarmName), aws.ToString(alarm.StateReason), alarm.StateValue})
		}
		return alarms
	})
}

// FirstInAlarm describes the first alarm that is in ALARM or has been deleted. One that lacks data does not count.
func FirstInAlarm(ctx context.Context, target cloud.Target, names []string) (string, error) {
	alarms, err := ReadAlarms(ctx, target, names)
	if err != nil {
		return "", err
	}
	for _, alarm := range alarms {
		switch alarm.State {
		case "":
			return fmt.Sprintf("the alarm %s no longer exists.", alarm.Name), nil
		case types.StateValueAlarm:
			return fmt.Sprintf("the alarm %s is ringing (%s).", alarm.Name, alarm.Reason), nil
		}
	}
	return "", nil
}
