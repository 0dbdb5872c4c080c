package auth

// LimitTo gives as much of a token's role as its person has too.
func (m Membership) LimitTo(person Memberships) (rights Memberships) {
	switch team := []string{m.Team}; {
	case person.Has(Admin), m.Role == Auditor && person.Has(Auditor):
		return Memberships{m}
	case m.Role == Admin:
		return person
	case m.Role == Auditor:
		for _, team := range person.Teams() {
			rights = append(rights, Membership{Team: team, Role: Viewer})
		}
		return rights
	case person.Within(team, m.Role):
		return Memberships{m}
	case m.Role == Approver && person.Within(team, Requester):
		return Memberships{{Team: m.Team, Role: Requester}}
	case person.Within(team, Viewer) || person.Has(Auditor):
		return Memberships{{Team: m.Team, Role: Viewer}}
	}
	return nil
}
