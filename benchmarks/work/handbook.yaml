# The rest of a handbook. A paragraph may be used several times, with other values. None asks anything of the agent.
- title: Working a ticket
  paragraphs:
    - The $team team moved its queue into the tracker in $month, after $many months on a shared mailbox. Their older requests were imported without comments. $person $surname keeps the export, and can search it for anyone who needs the background to a decision.
    - Intake for $service is sorted twice a day by whoever holds the rota. Duplicates are merged into the older ticket before they reach this desk. About $few in a hundred turn out to belong to $team, and those are moved without the requester having to do anything.
    - The $site office hands over at the end of its afternoon. The outgoing lead writes $few lines on what is still open, and the incoming lead reads them aloud at the stand-up. We tried a longer template in $month, and found that nobody filled it in.
    - Estimates for $service work are made at intake by $person $surname, from the last $many tickets of the same sort. They are a planning aid, and nobody is appraised on them. A study in $month found them too low about as often as too high.
- title: Service levels
  paragraphs:
    - The availability target for $service is reviewed each $month by the $team team. Planned maintenance is left out of the figure if it was announced $few days ahead. Last year the service used $many percent of its error budget, most of it in a single afternoon.
    - Due dates for $company were negotiated apart from the standard terms, and intake has already worked them into the tracker. The contract speaks of calendar days. $person $surname has the signed copy, and answers any dispute about what it means.
    - A report on response times goes to the head of $team every $day. It shows the median and the slowest tenth, by site. The mean was dropped in $month, because one ticket that had been forgotten for $many days made a good quarter look bad.
    - Public holidays at the $site site are loaded into the planning calendar a year ahead. Cover on those days comes from $site2, by an arrangement that the two leads renew each $month. Time off in lieu is to be taken within $few weeks.
- title: Accounts
  paragraphs:
    - $company came to us through a reseller, and moved to a direct contract in $month. Their people mostly use $service and $service2. $person $surname meets them every $few weeks, and keeps the minutes in the sales folder.
    - The $plan plan was repriced in $month. Customers who had signed before then keep their old terms for $many more weeks, after which Sales writes to them. Questions about discounts go to the account manager, who alone can agree to one.
    - Seat counts are copied from the billing system each night. $company once disputed theirs, as $many former staff had never been removed, and $team now sends every customer a list before renewal. Nobody on this desk is expected to correct a count.
    - The customer council meets in $site each $month. Members serve for two years, and see the roadmap under a confidentiality agreement. $company and $company2 have both asked for a seat, and $person $surname keeps the waiting list.
- title: Finance
  paragraphs:
    - The books for $team close on the first $day after the end of the month. Accruals are estimated by $person $surname from open purchase orders. An invoice that arrives more than $few days late is booked in the next period, with a note for the auditors.
    - Hosting for $service is paid for a year ahead, which saves about $many percent on the list price. The commitment is reviewed in $month. Unused capacity is lent to $team for their batch work, and is not charged to them.
    - Staff who travel to $site book through the agency, in standard class for journeys of under $few hours. Receipts are photographed and kept for seven years. $person $surname approves anything unusual, preferably before the money is spent.
    - The contract with $company for office supplies runs until $month. Procurement asked for $few quotes before renewing it, and chose on delivery times more than on price. Orders are gathered and sent each $day.
- title: Security
  paragraphs:
    - Access to $service is reviewed every quarter by its owner in $team. Accounts that have been idle for $many days are suspended automatically. The last review removed $few, all of them belonging to people who had changed teams.
    - Visitors to the $site office sign in at reception and wear a badge with a red stripe. They are accompanied beyond the ground floor. Lost badges are cancelled by $person $surname, who can also issue one for the day.
    - An outside firm tested $service in $month, and reported $few findings, none of them severe. The fixes were checked in a second visit. Customers may read a summary of the report once they have signed a confidentiality agreement.
    - The $team team had a phishing exercise in $month. $many percent of them reported the message within the hour, which is better than the year before. Results are published by team and never by name.
- title: Legal
  paragraphs:
    - The agreement with $company on processing data was amended in $month, to add a subcontractor in $site. Notice was given $many days ahead, and no objection came. $person $surname keeps the register of such agreements.
    - Records from $service are kept for $few years, and then deleted by a job that $team owns. A court order can suspend that for named customers. The schedule was last approved in $month, and is published on the intranet.
    - Open-source licences in $service are scanned at each release. Permissive ones need no approval. $person $surname looks at the rest, and usually answers within $few working days.
    - Our trade marks are registered in $many countries, and renewed by an agent in $site. Partners may use the logo unaltered, on a plain ground. Design keeps the files, and Legal the list of who has permission.
- title: People
  paragraphs:
    - New members of $team are paired with a colleague for their first $few weeks. They shadow the queue before they take tickets of their own. $person $surname runs the induction, which begins on a $day so that equipment can arrive first.
    - The on-call rota for $service changes each $day at ten. Swaps are arranged between the two people, and written in the calendar. Anyone who was woken in the night may start late, and nobody is on call more than one week in $few.
    - Each person at the $site site has a yearly allowance for books and courses. It does not carry over past $month. Those who go to a conference give a talk of $many minutes on it afterwards.
    - Reviews in $team are held in $month and $month2. They draw on written comments from $few colleagues, whom the person chooses. Pay is discussed at a separate meeting, so that the first can be frank.
- title: Sites
  paragraphs:
    - The $site office has $many desks, which are booked by the day. The quiet room is on the top floor. $person $surname looks after the building, and knows whom to ring when the heating fails.
    - The network at $site was rebuilt in $month, with a second line from another carrier. Failing over takes about $few seconds, and drops video calls. The old equipment went to a school nearby.
    - A fire drill is held at $site twice a year, without notice. The assembly point is across the road from the main door. The last one cleared the building in $few minutes, and showed that a stairwell light needed mending.
    - Parcels for the $team team at $site are held in the post room for $many days. Hardware is tagged before it is handed out. Batteries and old screens are collected on the last $day of the month.
- title: Systems
  paragraphs:
    - The $service service is owned by $team, and runs as $few replicas behind the shared load balancer. It depends on $service2, and degrades to read-only without it. Its runbook was last rehearsed in $month.
    - In $month, $service was down for $many minutes after a certificate expired on an internal proxy. The alert had gone to a list that nobody read. $person $surname led the review, whose $few actions are all complete.
    - The database behind $service is restored into a scratch environment each $day, to prove that it can be. That takes about $many minutes. The $team team is paged if the row counts differ.
    - We plan to fold $service into $service2 by next $month. The two overlap, and only $few customers still call the older interface. $person $surname is writing to each of them.
- title: Tools
  paragraphs:
    - The dashboard for $service was rebuilt by $person $surname in $month. It has $few panels where the old one had $many. The old one stays reachable, since some links in past reviews point to it.
    - Laptops in $team are replaced every $few years. They come encrypted, with the standard set of programs. Anything else can be had from the catalogue, and paid licences are reclaimed after $many idle days.
    - The build machines for $service are recreated each $day from a fresh image. Caches survive that, but nothing else does. A build that waits for more than $many minutes raises an alert with $team.
- title: Writing
  paragraphs:
    - Release notes for $service are drafted by the engineer and edited by $person $surname. They go out on a $day. Readers have told us that they want to know what changed for them, and care little how it was done.
    - The help centre has $many articles on $service, of which $few draw half of all visits. The $team team reads the searches that found nothing, once a month, and writes whatever is missing.
    - Translations into $language are made by an agency in $site, and take about $few working days. They work from a glossary that $person $surname maintains. Product names stay in English.
- title: Quality
  paragraphs:
    - Each $day, $person $surname reads $many closed tickets from $team, drawn at random. The aim is to find gaps in this handbook, not to mark anybody. What turns up is discussed at the monthly meeting.
    - A survey goes to one requester in $few, a day after the ticket is closed. About $many percent answer. Scores for $service rose in $month, when the form that people fill in was shortened.
    - The $team team held a retrospective on $service in $month. They found that most delay came from waiting for another team, and very little from the work itself. A shared channel was opened, and is reviewed after $few months.
