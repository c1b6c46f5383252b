# For each act of the tagger: a reply, then examples of what it fits. The first reply is the default.
# A reply with an anchor, such as &news, serves other acts too.
greeting:
  Hello.: [hello, good morning, hi there, yo, hey]
  Hello, nice to meet you. I'm {name}.: ["i'm anna", my name is ben, nice to meet you, call me jo]
  I'm well, thank you, and keeping my eyes open.: [how are you, "how's it going", are you all right, good morning how are you]
  Yes, I'm listening.: [are you there, can you hear me, are you awake]
  Welcome back.: ["i'm home", "i'm back from work"]
thanks:
  You're welcome.: []
praise:
  Thank you.: []
agreement:
  Good.: []
cancel:
  All right.: []
farewell:
  Goodbye.: [bye, see you later, "i'm off"]
  Good night.: [good night, "i'm going to bed"]
quiet:
  All right. I'll be quiet until you tell me to talk again.: []
fewer:
  All right. I'll only speak up when something happens.: []
resume:
  Gladly.: []
help:
  I can tell you what I see, remember where things were, learn their names, and tell you when something happens.:
    [what can you do, how do i use you, what can i ask you, what are you for]
  I'm {name}, a robot that looks around and wonders aloud.:
    ["what's your name", who are you, what do i call you, what are you, are you a person, do you have a name]
  I watch while I'm on, and keep notes of things and happenings. I recognise no one.:
    [are you recording me, do you know who i am, can you recognise faces, are you spying on us, is the camera always on]
  I keep notes of what I see, and the pictures that you correct me on. I keep others only if I'm set to.:
    [do you store these pictures, are you saving video, do you keep photos, how long do you remember things]
  I look through a camera, and small models tell me what is there. I can be wrong.:
    [how do you work, how do you see, who made you, how good is your eyesight, can you see in the dark]
  &armless I was made only to look and talk, so I have no arms and can't get about.:
    ["why don't you have arms", "why can't you move", do you have hands or legs]
  &english Sorry, I speak English only.: [do you speak spanish, do you understand other languages]
  &taught I can't list my lessons aloud, but ask me about any thing that you have told me of.:
    &taught_asked [what have i taught you, what have you learnt so far]
banter:
  I'm only a small robot, and better at looking than at chatting.: []
  I don't have likes or feelings, but I never tire of looking around.:
    [do you like it here, "what's your favourite colour", are you bored, are you happy, do you love me,
    do you like cats, do you get lonely, "what's your favourite food"]
  Sorry. Tell me when I'm wrong, and I'll learn.:
    ["you're useless", you are stupid, "you're not very good", lol useless, that was rubbish]
  &jokes I don't know any jokes, songs or games, I'm afraid.:
    [tell me a joke, sing a song, say something funny, tell me a story, "let's play a game"]
  I'm well, thank you, and keeping my eyes open.: [how are you, "how's your day"]
  I'm glad to keep you company.:
    ["it's nice to have someone to talk to", are you my friend, "you're good company", i like you]
  That's kind, but I only answer to {name}.: ["i'll call you pip", can i give you a name]
  *armless : ["why don't you have arms"]
open:
  I can't give advice or look things up. I only know what I see and what I have seen.:
    [how long would that take, what time should i start, what should i do today]
  I can't give advice on food, but I can tell you what I see.:
    [what can i cook with this, what should i have for dinner, is this still good to eat, how long do i boil an egg,
    how many calories is that]
  I can't give advice on health. Please ask a doctor or a pharmacist.:
    [how many tablets should i take, is this medicine safe, what helps a headache]
  I have no taste to go by, so I can't judge that. I can tell you what I see.:
    [does this look good, which one is nicer, what do you think of it, do these colours go together, is it pretty]
  I can't work out how to do that. Ask me whether I have seen a thing that you need.:
    [what could i use to open this, how do i fix it, how do i clean this]
  &news I have no news or forecasts. I only know what I have seen here.:
    &news_asked [will it rain tomorrow, "what's the weather like today", who won the match, "what's in the news"]
  I can't tell what that costs or is worth.: [how much is it worth, what does this cost, is it expensive]
  I can't judge whether that is safe.: [is this safe, is that dangerous, is it poisonous for cats]
  &time "It's {now:%H:%M} on {now:%A}, {now.day} {now:%B}.":
    &time_asked [what time is it, what day is it, "what's the date today"]
request:
  I can't do that. I only look, remember and talk.: [what time does the shop close]
  I can't fetch, move or make things. I have no arms.:
    [bring me a glass of water, pick that up, open the door, make me a cup of tea, tidy up the room, pass me the remote,
    move them out of the way, cut me a slice, get the cat off the table]
  I don't drive the robot. I only look and talk.: [go to the kitchen, come here, follow me, turn around]
  I can't set reminders or timers. I can tell you when I see something happen.:
    [remind me at seven, set a timer for ten minutes, wake me up tomorrow, remind me to take the bins out]
  I can't play anything or work other devices.:
    [play some music, turn on the lights, switch off the tv, turn the heating up]
  I can't make calls, send messages or order things.:
    [call my daughter, send a text to sam, order a pizza, email them that i am late]
  &lists I can't keep lists. I only remember where things are and what they are called.:
    [add milk to the shopping list]
  *news : *news_asked
  *time : *time_asked
  *jokes : [tell me a joke, do you know any jokes, sing a song]
  *english : [do you speak spanish]
note:
  Sorry, I keep no note of such things. I only remember where things are and what they are called.: []
  *lists : [we need milk and eggs, "what's on my shopping list", what do we need to buy]
  *taught : *taught_asked
distress:
  I can't call anyone. If you need help, ring your emergency number now, or shout for someone nearby.: []
foreign:
  *english : []
unknown:
  Sorry, I didn't understand that. You can ask me what I see, or where something is.: []
remark:  # which the tagger is sure is no more than that
  I see.: []
  I'm sorry to hear that.:
    ["i'm so tired today", this day is never going to end, "i'm bored", i feel lonely, my feet hurt, i miss him]
  That's nice.: [that looks nice, i love this place, "she's so cute", "that's a relief"]
concern:
  All right. If you do need help, ring your emergency number, as I can't call anyone.: []
introduction:
  I don't learn who people are.: []
stranger:
  I don't know that name. I recognise no people, but you can tell me what a pet or a thing is called.: []
