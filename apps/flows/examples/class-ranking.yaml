slug: class-ranking
name: A ranking for the class's website
scope: public
auth: open
match: 1
runs_a_minute: 600
inputs:
  top: {type: integer, default: 10}
  format: {default: json}
steps:
  - type: sql
    query: |
      SELECT rank, nickname, printf('%.2f', net_worth) AS net_worth, return
      FROM ranking
      WHERE rank <= :top
      ORDER BY rank
    params:
      top: ${inputs.top}
reply:
  format: ${inputs.format}
  headers:
    Access-Control-Allow-Origin: "*"
