-- CareVue's prescriptions are orders, and it has no record of the doses that were given.
{{ no_doses() }}
