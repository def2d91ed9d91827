# One skill that is in the Skillbus image already, for a first call and a first canary.
domains:
  shipping:
    skillsDir: /opt/skillbus/examples/bad-release/v1.0.0

test:
  skill: quote_shipping
  input: { country: DE, grams: 1200 }
