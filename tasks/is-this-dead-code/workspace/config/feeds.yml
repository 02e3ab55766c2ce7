defaults: &defaults
  format: csv
  decimal: "."
  open: true

aldermoor:
  <<: *defaults
  name: Aldermoor Bank

harrowgate:
  <<: *defaults
  name: Harrowgate Savings
  format: bacs

kitewell:
  <<: *defaults
  name: Kitewell
  format: json

nordvik:
  <<: *defaults
  name: Nordvik Bank
  decimal: ","

pellam:
  <<: *defaults
  name: Pellam Mutual
  format: mt940
  open: false # Merged into Aldermoor. The entry stays so that old payments still show a bank's name.
