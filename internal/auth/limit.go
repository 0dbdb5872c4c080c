package auth

// LimitTo gives as much of a token's role as its person has too.
func (m Membership) LimitTo(person Memberships) (memberships Memberships) {
	switch team := []string{m.Team}; {
	case person.Has(Admin), m.Role == Auditor && person.Has(Auditor):
		return Memberships{m}
	case m.Role == Admin:
		return person
	case m.Role == Auditor:
		for _, team := range person.Teams() {
			memberships = append(memberships, Membership{Team: team, Role: Viewer})
		}
		return memberships
	case person.Within(team, m.Role):
		return Memberships{m}
	case m.Role == Approver && person.Within(team, Requester):
		return Memberships{{Team: m.Team, Role: Requester}}
	case person.Within(team, Viewer) || person.Has(Auditor):
		return Memberships{{Team: m.Team, Role: Viewer}}
	}
	return nil
}
