slug: nightly-summary
name: A nightly summary sent to a chat
scope: scheduler
schedule:
  cron: 0 22 * * 1-5
  timezone: America/Sao_Paulo
match: 1
steps:
  - id: game
    type: sql
    query: SELECT name, today FROM game
  - type: sql
    query: SELECT * FROM ranking WHERE rank IS NOT NULL ORDER BY rank LIMIT 10
  - type: script
    code: |
      def brazilian(text):
          return text.replace(",", " ").replace(".", ",").replace(" ", ".")

      game = steps["game"][0]
      year, month, day = game["today"].split("-")
      lines = [f"{game['name']} · {day}/{month}/{year}"]
      for row in previous:
          worth = brazilian(f"{row['net_worth']:,.2f}")
          gain = brazilian(f"{100 * row['return']:+.2f}")
          lines.append(f"{row['rank']}. {row['nickname']}: R$ {worth} ({gain}%)")
      "\n".join(lines)
  - type: http
    url: ${secrets.DISCORD_WEBHOOK}
    body:
      content: ${previous}
      allowed_mentions: {parse: []}
    retries: 3
    retry_delay: 5
